import { InputError } from "../errors.ts";
import type { PriceField } from "../io/price-names.ts";
import { sortRows } from "../panel/arrange.ts";
import type { NumberColumn, Panel } from "../panel/panel.ts";
import type { Account } from "./account.ts";
import { adjustClose } from "./adjust.ts";
import { checkDaily, openDates } from "./calendar.ts";
import { type Cleaned, cleanPrices } from "./clean.ts";

/** A stock that shows no price for more market days than this has left; if it comes back, it starts afresh. */
const LONGEST_ABSENCE = 252;

/** One unbroken stay of a stock in the market. Its arrays have a value for each market day from `start` on. */
export interface Listing extends Cleaned {
  readonly asset: number;
  readonly start: number;
  /** The row of the price table, or -1 on a day without a trade. */
  readonly rows: Int32Array;
  /** Whether the table's close is this stock's price before adjustment, beside an adjusted one. */
  readonly hasBothCloses: boolean;
}

/** The market's days, and every stock's cleaned prices on them. */
export interface Market {
  readonly days: Int32Array;
  /** By asset, then by time. */
  readonly listings: readonly Listing[];
}

/** One stock's rows. Its price is NaN where there is none, and `idle` where it was only carried forward. */
interface Stock {
  readonly rows: Int32Array;
  readonly prices: Float64Array;
  readonly idle: Uint8Array;
  readonly hasBothCloses: boolean;
}

/** A column's values at `rows`, in double precision; NaN at -1. */
export function gather(column: NumberColumn, rows: Int32Array): Float64Array {
  const values = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) values[at] = rows[at] < 0 ? NaN : column[rows[at]];
  return values;
}

function readStock(table: Panel, rows: Int32Array, dateOfRow: Int32Array, account: Account): Stock {
  const note = account.noter(table.assets[table.assetOfRow[rows[0]]], (at) => table.dates[dateOfRow[rows[at]]]);
  const field = (name: PriceField): Float64Array | undefined => {
    const column = table.numbers.get(name);
    return column && gather(column, rows);
  };
  const adjusted = field("adj_close");
  const isAdjusted = adjusted !== undefined && (!table.numbers.has("close") || adjusted.some((price) => price > 0));
  const quoted = isAdjusted ? adjusted : field("close")!;
  const prices = isAdjusted
    ? quoted
    : adjustClose(
        {
          dates: rows.map((row) => dateOfRow[row]),
          close: quoted,
          previousClose: field("pre_close"),
          factor: field("adj_factor"),
          split: field("split"),
          dividend: field("dividend"),
        },
        note,
      );

  const volumes = field("volume");
  const idle = new Uint8Array(rows.length);
  let [last, hasHadVolume] = [NaN, false];
  for (let at = 0; at < rows.length; at++) {
    if (prices[at] <= 0 || prices[at] === Infinity) {
      note("not-positive", at);
      prices[at] = NaN;
    }
    if (!volumes || Number.isNaN(prices[at])) continue;
    // An index has no volume at all, and moves nonetheless; an adjusted price drifts a little by rounding.
    if (volumes[at] > 0) hasHadVolume = true;
    else if (hasHadVolume && Math.abs(prices[at] / last - 1) < 1e-5) idle[at] = 1;
    last = prices[at];
  }
  return { rows, prices, idle, hasBothCloses: isAdjusted && table.numbers.has("close") };
}

function readStocks(table: Panel, dateOfRow: Int32Array, account: Account): Stock[] {
  const order = sortRows(table.assetOfRow);
  const counts = new Int32Array(table.assets.length);
  for (let row = 0; row < order.length; row++) counts[table.assetOfRow[row]]++;
  let end = 0;
  return [...counts]
    .filter((count) => count > 0)
    .map((count) => readStock(table, order.subarray(end, (end += count)), dateOfRow, account));
}

/** The positions of a stock's trades on market days, split wherever it was absent for too long. */
function stays(stock: Stock, dayOf: (at: number) => number, onClosed: (at: number) => void): number[][] {
  const found: number[][] = [[]];
  let lastSeen = NaN;
  for (let at = 0; at < stock.rows.length; at++) {
    if (Number.isNaN(stock.prices[at])) continue;
    const day = dayOf(at);
    if (day >= 0) {
      if (day - lastSeen > LONGEST_ABSENCE) found.push([]);
      lastSeen = day;
    }
    if (stock.idle[at]) continue;
    if (day < 0) onClosed(at);
    else found[found.length - 1].push(at);
  }
  return found.filter((trades) => trades.length > 0);
}

/** Finds the market's calendar in a panel of prices, and lays each stock's cleaned prices on it. */
export function readMarket(table: Panel, account: Account): Market {
  if (!table.numbers.has("close") && !table.numbers.has("adj_close")) {
    throw new InputError('The panel has no "close" or "adj_close" column. Make it with readPrices or createPrices.');
  }
  const dateOfRow = new Int32Array(table.assetOfRow.length);
  table.dates.forEach((_, date) => dateOfRow.fill(date, table.offsets[date], table.offsets[date + 1]));
  const stocks = readStocks(table, dateOfRow, account);

  const tradeCounts = new Int32Array(table.dates.length);
  for (const { rows, prices, idle } of stocks) {
    for (let at = 0; at < rows.length; at++) if (prices[at] > 0 && !idle[at]) tradeCounts[dateOfRow[rows[at]]]++;
  }
  const open = openDates(tradeCounts);
  const days = open.map((date) => table.dates[date]);
  checkDaily(days);
  const dayOfDate = new Int32Array(table.dates.length).fill(-1);
  open.forEach((date, day) => (dayOfDate[date] = day));

  const volumes = table.numbers.get("volume");
  const listings = stocks.flatMap((stock) => {
    const asset = table.assetOfRow[stock.rows[0]];
    const dayOf = (at: number): number => dayOfDate[dateOfRow[stock.rows[at]]];
    const noteRow = account.noter(table.assets[asset], (at) => table.dates[dateOfRow[stock.rows[at]]]);
    return stays(stock, dayOf, (at) => noteRow("market-closed", at)).map((trades, stay): Listing => {
      if (stay > 0) noteRow("absence", trades[0]);
      const start = dayOf(trades[0]);
      const rows = new Int32Array(dayOf(trades.at(-1)!) - start + 1).fill(-1);
      const traded = new Float64Array(rows.length).fill(NaN);
      for (let trade = 0, previous = -1; trade < trades.length; trade++) {
        const at = dayOf(trades[trade]) - start;
        rows[at] = stock.rows[trades[trade]];
        traded[at] = stock.prices[trades[trade]];
        if (at > previous + 1) noteRow("gap", trades[trade], traded[at] / traded[previous] - 1);
        previous = at;
      }
      const note = account.noter(table.assets[asset], (at) => days[start + at]);
      const cleaned = cleanPrices(traded, volumes && gather(volumes, rows), note);
      return { asset, start, rows, hasBothCloses: stock.hasBothCloses, ...cleaned };
    });
  });
  return { days, listings };
}
