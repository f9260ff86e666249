import { InputError, listSome } from "../errors.ts";
import { readFrame } from "../io/read-frame.ts";
import { keyedRequest, type ReadOptions } from "../io/read-panel.ts";
import { WEIGHT_NAMES } from "../market/benchmark.ts";
import { addScaled, range } from "../numeric/arrays.ts";
import { sum } from "../numeric/moments.ts";
import { conflictError, optionsForJoined } from "../panel/from-frame.ts";
import { formatDate } from "../table/days.ts";
import { cellError, type Frame, quote, textOf, placeOf } from "../table/frame.ts";
import { findAsset, findDate, missingColumn, parseAssets, parseTexts } from "../table/keys.ts";
import { findColumn } from "../table/names.ts";
import { parseSpans } from "../table/parse-dates.ts";
import { parseNumbers } from "../table/parse-numbers.ts";
import type { HoldingsDetails } from "./holdings.ts";

const NAMES = {
  weight: WEIGHT_NAMES,
  shares: ["quantity", "qty", "qty_quantity", "shares", "position", "units"],
  value: ["market_value", "mkt_val", "mkt_val_market_value", "current_value", "position_value", "value"],
  side: ["side", "long/short", "direction"],
  trade: ["trade"],
};
const CASH = /^(\$?cash\b.*|.*\bcash|USD|EUR|GBP|JPY|CNY)$/i;
const TOTAL = /^(account |grand )?totals?:?$/i;

/** -1 for each short position, 1 for each long one, and 0 where no side is given. */
function readSides(frame: Frame, name: string | undefined): Int32Array {
  if (name === undefined) return new Int32Array(frame.rowCount);
  const { codes, labels } = parseTexts(frame.columns.get(name)!);
  return codes.map((code, row) => {
    if (code < 0) return 0;
    if (/^(s|short|sell|-1)$/i.test(labels[code])) return -1;
    if (/^(l|long|b|buy|\+?1)$/i.test(labels[code])) return 1;
    throw cellError(frame, name, row, `${quote(labels[code])} is no side. Write Long or Short.`);
  });
}

function readDate(frame: Frame, rows: readonly number[], options: ReadOptions): string | undefined {
  const name = findDate(frame, optionsForJoined(frame, options).date, "optional");
  if (name === undefined) return undefined;
  const [days] = parseSpans(frame, [name], options.dateOrder);
  const dates = [...new Set(rows.map((row) => days[row]))].filter((day) => !Number.isNaN(day)).map(formatDate);
  if (dates.length <= 1) return dates[0];
  throw new InputError(
    `${frame.source} has holdings for several dates (${listSome(dates, 2)}). Keep only the current ones.`,
  );
}

/**
 * Reads holdings: `asset` and `weight`, as fractions of capital, such as the list that `pick` last wrote, or a broker's
 * export of `Symbol` and `Quantity` with a row `CASH`. No rows means no holdings.
 */
export async function readHoldings(
  file: string,
  options: ReadOptions = {},
): Promise<Map<string, number> & HoldingsDetails> {
  const frame = await readFrame(file, keyedRequest({ ...options, exclude: [] }, Object.values(NAMES).flat()));
  const [weight, shares, value, side, trade] = Object.values(NAMES).map((names) =>
    findColumn([...frame.columns.keys()], names),
  );
  const asset = findAsset(frame, optionsForJoined(frame, options).asset);
  if (asset === undefined) throw missingColumn(frame, "asset", 'the header "asset"');
  if ((weight ?? shares ?? value) === undefined) {
    throw missingColumn(frame, "weight", 'the header "weight" or "quantity"');
  }
  if (frame.rowCount === 0) return new Map();

  const { codes, labels } = parseAssets(frame, asset);
  const sides = readSides(frame, side);
  const numbers = (name: string | undefined): Float64Array =>
    name === undefined
      ? new Float64Array(frame.rowCount).fill(NaN)
      : Float64Array.from(parseNumbers(frame, name, { decimal: options.decimal, required: true })!, (amount, row) =>
          sides[row] < 0 ? -Math.abs(amount) : amount,
        );
  const [weights, counts, values, trades] = [weight, shares, value, trade].map(numbers);
  const listed = range(0, frame.rowCount).filter((row) => !TOTAL.test(labels[codes[row]]));
  // CASH is also a ticker, whose row has a number of shares and another value, and in our own lists a trade.
  const isCash = (row: number): boolean =>
    CASH.test(labels[codes[row]]) &&
    trade === undefined &&
    !(Math.abs(values[row] / counts[row] - 1) > 0.01 && counts[row] !== 0);
  const [cashRows, rows] = [listed.filter(isCash), listed.filter((row) => !isCash(row))];
  const isAccount = weight === undefined || (shares !== undefined && cashRows.length > 0);
  const main = isAccount ? (shares ?? value)! : weight;
  const amounts = main === weight ? weights : main === shares ? counts : values;
  const bad = rows.find((row) => !Number.isFinite(amounts[row]));
  if (bad !== undefined) {
    throw cellError(
      frame,
      main,
      bad,
      `the ${isAccount ? "amount" : "weight"} is missing or infinite. Write 0 for no position.`,
    );
  }

  // A broker lists each lot of a stock, while two weights for one stock are a slip.
  const byAsset = (column: Float64Array): Map<string, number> => {
    const totals = new Map<string, number>();
    for (const row of rows.filter((each) => !Number.isNaN(column[each]))) {
      const [name, earlier] = [labels[codes[row]], totals.get(labels[codes[row]])];
      if (!isAccount && earlier !== undefined && earlier !== column[row] && !options.duplicates) {
        throw conflictError(`${file}, ${placeOf(frame, row)}`, name, main);
      }
      if (isAccount) totals.set(name, (earlier ?? 0) + column[row]);
      else if (earlier === undefined || options.duplicates === "last") totals.set(name, column[row]);
    }
    return totals;
  };
  const details = { shares: shares === undefined ? undefined : byAsset(counts) };
  if (isAccount) {
    const cash = sum(cashRows.map((row) => values[row] || counts[row]));
    return withDetails(new Map(), { ...details, worth: byAsset(values), cash });
  }
  // Under the header "Weight (%)", 2.5 is a percentage; a cell written 2.5% has been divided already.
  const raw = frame.columns.get(weight)!;
  const isPercent = weight.includes("%") && !("cells" in raw && raw.cells.some((cell) => textOf(cell).includes("%")));
  const fractions = weights.map((amount) => amount / (isPercent ? 100 : 1));
  const before = trade === undefined ? undefined : byAsset(addScaled(fractions.slice(), trades, -1));
  return withDetails(byAsset(fractions), { ...details, before, date: readDate(frame, rows, options) });
}

/** The details are not listed with the map's own properties, so that it still compares and prints as a map of weights. */
function withDetails(weights: Map<string, number>, details: HoldingsDetails): Map<string, number> & HoldingsDetails {
  return Object.defineProperties(
    weights,
    Object.fromEntries(Object.entries(details).map(([key, value]) => [key, { value }])),
  );
}
