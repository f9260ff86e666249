import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPanel, readPrices, toRows } from "../../src/index.ts";
import { formatDate } from "../../src/table/days.ts";
import { file, folder, refusal } from "./files.ts";

function table(rows: number, last: string): string {
  const line = (row: number) =>
    `${formatDate(18_000 + Math.floor(row / 100))},${String(row % 100).padStart(6, "0")},A sector with a long name ${row % 7},${row / 8}`;
  const lines = Array.from({ length: rows }, (_, row) => `${line(row)},${row === rows - 1 ? last : 0}\n`);
  return `date,ticker,sector,x,late\n${lines.join("")}`;
}

const SMALL = table(4000, "0.37");

test.each(
  Object.entries({
    plain: SMALL,
    "Windows line ends and a byte-order mark": `\uFEFF${SMALL.replaceAll("\n", "\r\n")}`,
    "titles and blank lines": `\nA title\n\n${SMALL.replace(",0\n", ",0\n\n")}`,
    "decimal commas": SMALL.replaceAll(",", ";").replaceAll(".", ","),
    "trailing separators": SMALL.replaceAll("\n", ",\n"),
    "a late percentage": table(4000, "37%"),
    "a late error": table(4000, "#N/A"),
    "a late missing word": table(4000, "NULL"),
  }),
)("a file of many pieces reads as its plain twin: %s", async (_, content) => {
  const expected = toRows(await readPanel(file(SMALL)));
  const late = /(#N\/A|NULL)\n$/.test(content) ? NaN : 0.37;
  expect(toRows(await readPanel(file(content)))).toEqual(expected.with(-1, { ...expected.at(-1), late }));
});

test("a fraction after 50,000 zeros survives, with or without a total row", async () => {
  for (const footer of ["", "Total,,,1,0.37\n"]) {
    const panel = await readPanel(file(table(50_000, "0.37") + footer));
    expect([panel.assetOfRow.length, panel.assets[1], panel.numbers.get("late")!.at(-1)]).toEqual([
      50_000,
      "000001",
      0.37,
    ]);
  }
});

test("a late fault is refused with its line", async () => {
  const withBlankLine = (last: string) => file(table(50_000, last).replace(",0\n", ",0\n\n"));
  await expect(readPanel(withBlankLine("oops"))).rejects.toMatchObject(refusal(/line 50002, column "late": "oops"/));
  await expect(readPanel(withBlankLine("1,2"))).rejects.toMatchObject(refusal(/line 50002: 6 cells/));
});

test("a large folder gives the same prices, notices and first fault on one thread and on two", async () => {
  const many = folder();
  const write = (stock: number, last = "") => {
    const line = (row: number) => `${formatDate(15_000 + row)},${stock + 1 + row / 64},${"x".repeat(400)}\n`;
    const lines = Array.from({ length: 1000 }, (_, row) => line(row)).join("");
    writeFileSync(join(many, `S${stock + 10}.csv`), `date,close,note\n${lines}${last}`);
  };
  for (let stock = 0; stock < 44; stock++) write(stock, stock % 4 === 0 ? "Total,1,\n" : "");
  const read = async (threads: number) => {
    const notices: string[] = [];
    const prices = await readPrices(many, { threads, onNotice: (notice) => notices.push(notice) });
    return { notices, assets: prices.assets, closes: [...prices.numbers.get("close")!] };
  };
  const two = await read(2);
  expect(two).toEqual(await read(1));
  expect([two.notices.length, two.closes.length, two.closes[43_064]]).toEqual([11, 44_000, 45]);

  write(41, "2011-01-26,7,\n");
  await expect(read(2)).rejects.toMatchObject(refusal(/S51.csv, line 2 and line 1002/));
  for (const stock of [30, 31]) write(stock, "2020-01-01,oops,\n");
  await expect(read(2)).rejects.toMatchObject(refusal(/S40.csv, line 1002/));
});
