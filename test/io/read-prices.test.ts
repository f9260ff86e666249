import { describe, expect, test } from "vitest";
import { readPrices } from "../../src/prices/read.ts";
import type { Prices } from "../../src/prices/stack.ts";
import { formatDate } from "../../src/table/days.ts";
import { file, fixture, folder, refusal } from "./files.ts";

const column = (prices: Prices, name: string) => [...prices.numbers.get(name)!];
const oneStock = (first: number) => `Date,Close\n2020-01-13,${first}\n2020-01-14,${first + 1}\n`;

describe("every layout gives the same prices", () => {
  test.each(
    Object.entries({
      long: () => file("date,close,ticker\n2020-01-14,21,B\n2020-01-13,10,A\n2020-01-13,20,B\n2020-01-14,11,A\n"),
      wide: () => file("Date,B,A,UNLISTED\n13-01-2020,20,10,\n14-01-2020,21,11,\n"),
      folder: () => folder({ "A.csv": oneStock(10), "more/B.txt": oneStock(20), "README.txt": "Hello", ".hidden": "" }),
      "fields over tickers": () => file("Price,Close,Close\nTicker,A,B\nDate,,\n2020-01-13,10,20\n2020-01-14,11,21\n"),
      "tickers over fields": () => file("Ticker,A,B\nPrice,Close,Close\n2020-01-13,10,20\n2020-01-14,11,21\n"),
      "two levels in Parquet": () => fixture("two-level-prices.parquet"),
      "two levels in a workbook": () => fixture("two-level-prices.xlsx"),
    }),
  )("%s", async (_, path) => {
    const prices = await readPrices(path());
    expect(prices.assets).toEqual(["A", "B"]);
    expect(Array.from(prices.days, formatDate)).toEqual(["2020-01-13", "2020-01-14", "2020-01-13", "2020-01-14"]);
    expect(column(prices, "close")).toEqual([10, 11, 20, 21]);
  });
});

test.each([
  '"Date","Price","Vol.","Change %"\n"01/14/2020","1,011.50","1.5M","0.25%"\n',
  'Date, Close/Last, Volume\n01/14/2020, $1011.5, "1,500,000"\n',
  '"Data","Último","Vol."\n"14.01.2020","1.011,50","1,5M"\n',
  ",Open,Close,Volume\n2020-01-14 00:00:00+05:30,0.0,1011.5,1500000\n",
  "ts_code,trade_date,close,vol\n600000.SH,20200114,1011.5,1500000\n",
  "sep=;\nDate;Closing price;Total volume;\n2020-01-14;1011,5;1500000;\n",
])("a vendor's spelling: %j", async (content) => {
  const prices = await readPrices(file(content));
  expect([formatDate(prices.days[0]), ...column(prices, "close"), ...column(prices, "volume")]).toEqual([
    "2020-01-14",
    1011.5,
    1.5e6,
  ]);
});

test("null rows and spreadsheet errors are holes", async () => {
  const prices = await readPrices(file(`${oneStock(10)}2020-01-15,null\n2020-01-16,#VALUE!\n`));
  expect(column(prices, "close")).toEqual([10, 11, NaN, NaN]);
});

test("tickers that are also field names stay tickers in a wide table", async () => {
  const prices = await readPrices(file(",DAY,LOW,OPEN\n2020-01-13,50,100,3\n"));
  expect(prices.assets).toEqual(["DAY", "LOW", "OPEN"]);
});

test("a table of sectors is found, and matched by the identifier that fits", async () => {
  const sectors = "ts_code,symbol,industry,list_date\n000001.SZ,000001,银行,19910403\n000002.SZ,000002,地产,19910129\n";
  const prices = await readPrices(folder({ "000001.SZ.csv": oneStock(10), "basic.csv": sectors }));
  expect(Array.from(prices.sectors!.codes, (code) => prices.sectors!.labels[code])).toEqual(["银行", "银行"]);
});

test("one stock's columns in an unknown language are not taken for four stocks", async () => {
  const path = file("Päivä,Avaus,Ylin,Alin,Päätös\n2020-01-13,10.1,10.4,10,10.2\n2020-01-14,10.2,10.6,10.1,10.5\n");
  await expect(readPrices(path)).rejects.toMatchObject(refusal(/--close/));
  expect(column(await readPrices(path, { close: "Päätös" }), "close")).toEqual([10.2, 10.5]);
  await expect(readPrices(path, { close: "Päätö" })).rejects.toMatchObject(refusal(/Did you mean "Päätös"/));
});

test.each<[string, string, RegExp]>([
  ["an error page", "<!doctype html>\n<html>Not found</html>", /B.csv is a web page/],
  ["hourly bars", "Datetime,Close\n2020-01-13 14:30:00+00:00,1\n2020-01-13 15:30:00+00:00,2\n", /B.csv holds intraday/],
  ["a word for a price", `${oneStock(1)}2020-01-15,halted\n`, /B.csv, line 4, column "Close"/],
  ["other prices for A", "date,ticker,close\n2020-01-13,A,12\n", /A.csv, line 2 and .*B.csv, line 2.*--duplicates/],
  ["an unknown asset column", "date,firm,close\n2020-01-13,X,1\n2020-01-13,Y,2\n", /--asset/],
])("%s among good files is refused by name", async (_, content, message) => {
  await expect(readPrices(folder({ "A.csv": oneStock(10), "B.csv": content }))).rejects.toMatchObject(refusal(message));
});

test("a conflict in a wide table names its lines, though the stock's column starts later", async () => {
  const wide = "date,AAA,BBB\n2020-01-02,10,\n2020-01-03,11,\n2020-01-06,12,20\n2020-01-06,12,21\n";
  await expect(readPrices(file(wide))).rejects.toMatchObject(refusal(/line 4 and line 5.*BBB/));
});
