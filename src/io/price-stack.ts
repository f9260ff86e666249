import { InputError, listSome } from "../errors.ts";
import { arrange, type Referee } from "../panel/arrange.ts";
import { isLabelName, missingColumn, parseTexts } from "../panel/columns.ts";
import { frameOf, type TableData } from "../panel/create.ts";
import { checkSize, type Frame, textColumn } from "../panel/frame.ts";
import { conflictError, intradayError, keyFrame, optionsForJoined } from "../panel/from-frame.ts";
import { joinTables } from "../panel/join.ts";
import { formatDate, type NumberColumn, type Panel, type TextColumn } from "../panel/panel.ts";
import { findSector, type PricePart, priceParts } from "./price-layouts.ts";
import { checkNamedColumns, type PriceOptions } from "./price-names.ts";

function stackTexts(columns: readonly (TextColumn | undefined)[], starts: readonly number[]): TextColumn {
  if (columns.length === 1) return columns[0]!;
  const codes = new Int32Array(starts.at(-1)!).fill(-1);
  const labels: string[] = [];
  columns.forEach((column, at) => {
    if (!column) return;
    codes.set(
      column.codes.map((code) => (code < 0 ? code : code + labels.length)),
      starts[at],
    );
    for (const label of column.labels) labels.push(label);
  });
  return textColumn(codes, labels);
}

function stackNumbers(columns: readonly (NumberColumn | undefined)[], starts: readonly number[]): NumberColumn {
  if (columns.length === 1) return columns[0]!;
  const values = new Float64Array(starts.at(-1)!).fill(NaN);
  columns.forEach((column, at) => values.set(column ?? [], starts[at]));
  return values;
}

function refereeOf(parts: readonly PricePart[], starts: readonly number[], options: PriceOptions): Referee {
  return (earlier, later, column) => {
    const [[first, row], [second, other]] = [earlier, later].map((stacked) => {
      const at = starts.findLastIndex((start) => start <= stacked);
      return [parts[at], stacked - starts[at]] as const;
    });
    if (first === second && first.differInTime(row, other)) throw intradayError(first.source, first.days[row]);
    if (options.duplicates) return options.duplicates;
    const places = `${first.source}, ${first.locate(row)} and ${first === second ? "" : `${second.source}, `}${second.locate(other)}`;
    const subject = `${first.assets.labels[first.assets.codes[row]]} on ${formatDate(first.days[row])}`;
    const error = conflictError(places, subject, column);
    if (first === second && first.isNamedByFile)
      error.message += " If they are different stocks, name their column with --asset.";
    throw error;
  };
}

/** All parts' rows as one panel of prices. */
export function stackPrices(given: readonly PricePart[], options: PriceOptions): Panel {
  const parts = given.filter((part) => part.days.length > 0);
  if (parts.length === 0) throw new InputError("There are no prices in the input. Give daily closing prices.");
  const empty = given.filter((part) => part.days.length === 0).map((part) => part.assets.labels[0]);
  if (empty.length > 0) options.onNotice?.(`No prices at all for ${listSome(empty)}.`);
  const starts = [0];
  for (const part of parts) starts.push(starts.at(-1)! + part.days.length);
  const fields = [...new Set(parts.flatMap((part) => [...part.numbers.keys()]))].sort();
  checkSize("The price table", starts.at(-1)!, fields.length);

  const days = new Int32Array(starts.at(-1)!);
  parts.forEach((part, at) => days.set(part.days, starts[at]));
  const assets = stackTexts(
    parts.map((part) => part.assets),
    starts,
  );
  const numbers = new Map(
    fields.map((field) => [
      field,
      stackNumbers(
        parts.map((part) => part.numbers.get(field)),
        starts,
      ),
    ]),
  );
  const sectors = parts.map((part) => part.texts.get("sector"));
  const texts = new Map(sectors.some(Boolean) ? [["sector", stackTexts(sectors, starts)]] : []);
  return arrange({ days, assets, numbers, texts }, refereeOf(parts, starts, options));
}

/** Gives prices the sectors in a table of assets. Of its identifiers, the one that matches most assets is used. */
export function withSectors(prices: Panel, table: Frame, options: PriceOptions): Panel {
  const sector = findSector(table, options);
  if (sector === undefined) throw missingColumn(table, "sector");
  const keys = optionsForJoined(table, options);
  const assets = new Set(prices.assets);
  const [best] = [...table.columns]
    .filter(([name]) => name !== sector && (isLabelName(name) || name === keys.asset))
    .map(([name, column]) => ({ name, matches: parseTexts(column).labels.filter((label) => assets.has(label)).length }))
    .sort((a, b) => b.matches - a.matches);
  if (!best) throw missingColumn(table, "asset");
  const columns = new Map([
    ["asset", table.columns.get(best.name)!],
    ["sector", table.columns.get(sector)!],
  ]);
  const sectors = keyFrame({ ...table, columns }, { duplicates: options.duplicates }, "optional");
  const first = { source: "The prices", panel: { ...prices, texts: new Map() }, dated: true };
  return joinTables(first, sectors, options.onNotice).panel;
}

/** A panel of prices from rows or columns in memory, long or wide, by the rules that files follow. */
export function createPrices(data: TableData, options: PriceOptions = {}): Panel {
  const frame = frameOf(data, "The price table");
  if (frame.rowCount === 0) throw new InputError("The price table has no rows.");
  checkNamedColumns(options, [...frame.columns.keys()]);
  return stackPrices(priceParts(frame, undefined, options), options);
}
