import { printable } from "./markup.ts";

export const CHART_FONT_SIZE = 12;
/** Wider than any sensible name, yet it bounds the size of the page. */
const LONGEST_NAME = 600;

function characterWidth(character: string): number {
  if (character >= "\u1100" || /[MW@%]/.test(character)) return 1.02;
  if (/[fijlrt .,:;()/-]/.test(character)) return 0.33;
  return /[a-ln-vx-z\d_=#]/.test(character) ? 0.57 : 0.8;
}

/** A generous estimate, in pixels of a chart: no browser is at hand to measure text. */
export function textWidth(text: string): number {
  let width = 0;
  for (const character of text) width += characterWidth(character);
  return width * CHART_FONT_SIZE;
}

/** A name on one line within a width. The middle goes, because names in a family differ at their ends. */
export function shorten(name: string, width = LONGEST_NAME): string {
  const line = printable(name).replaceAll("\n", " ");
  if (textWidth(line) <= width) return line;
  const characters = Array.from(line);
  const keeping = (count: number): string =>
    `${characters.slice(0, count).join("")}…${characters.slice(-count).join("")}`;
  let count = 1;
  while (textWidth(keeping(count + 1)) <= width) count++;
  return keeping(count);
}

/** Such as `a, b, c and 12 more`. */
export function listed(names: readonly string[], most: number): string {
  const shown = names.slice(0, most).map((name) => shorten(name));
  return shown.join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
