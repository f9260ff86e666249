import Table from "cli-table3";

const WIDTH = 100;
const BORDERS = [
  "top",
  "top-mid",
  "top-left",
  "top-right",
  "bottom",
  "bottom-mid",
  "bottom-left",
  "bottom-right",
  "left",
  "left-mid",
  "mid",
  "mid-mid",
  "right",
  "right-mid",
];

/** Users' names may hold control characters, which a terminal would obey. */
export function plain(text: string): string {
  return text.replaceAll(/\p{Cc}/gu, " ");
}

export function wrap(text: string, indent = ""): string {
  return plain(text)
    .replaceAll(new RegExp(`(.{1,${WIDTH - indent.length}})(?: |$)`, "g"), `${indent}$1\n`)
    .trimEnd();
}

export function table(head: string[], rows: readonly string[][], textColumns = [0]): string {
  const grid = new Table({
    head,
    colAligns: head.map((_, column) => (textColumns.includes(column) ? "left" : "right")),
    chars: { ...Object.fromEntries(BORDERS.map((border) => [border, ""])), middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  grid.push(...rows.map((row) => row.map(plain)));
  return grid.toString().replaceAll(/ +$/gm, "");
}
