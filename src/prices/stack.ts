import { InputError, listSome } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { lastAtOrBefore, mapValues, offsetsOf, rowsWhere } from "../numeric/arrays.ts";
import { sum } from "../numeric/moments.ts";
import { type Referee, sortByKeys, takeNumbers, takeTexts } from "../panel/arrange.ts";
import { frameOf, type TableData } from "../panel/create.ts";
import { conflictError, intradayError, keyFrame, optionsForJoined } from "../panel/from-frame.ts";
import { assetFinder } from "../panel/match-assets.ts";
import { isPanel } from "../panel/panel.ts";
import type { Recipe } from "../panel/recipe.ts";
import { stackRows } from "../panel/stack.ts";
import type { NumberColumn, TextColumn } from "../table/column.ts";
import { formatDate } from "../table/days.ts";
import { checkSize, type Frame, lookUp, textColumn, placeOf } from "../table/frame.ts";
import { foldCase, isLabelName, missingColumn, noteLookAlikes, parseTexts } from "../table/keys.ts";
import { differInTime } from "../table/parse-dates.ts";
import { checkNamedColumns, type PriceOptions, readingOf } from "./fields.ts";
import { nameFirms } from "./firms.ts";
import { findSector, type PricePart, priceParts } from "./layouts.ts";
import type { Vendor } from "./vendors.ts";

/** Daily prices as given, uncleaned. Rows are sorted by asset, then by date, and no pair repeats. */
export interface Prices {
  /** The distinct asset names, in code-unit order. */
  readonly assets: readonly string[];
  /** Asset `a` owns rows `offsets[a]` up to, not including, `offsets[a + 1]`. */
  readonly offsets: Int32Array;
  /** Each row's date, as days since 1970-01-01. */
  readonly days: Int32Array;
  /** `close` or `adj_close`, and whichever other fields were given, under their standard names. */
  readonly numbers: ReadonlyMap<string, NumberColumn>;
  readonly sectors?: TextColumn;
  /** The sectors again, if they came from a table of their own. */
  readonly sectorTable?: Recipe["sectors"];
  /** For each asset, whose file it came from, where that was recognised. */
  readonly vendors?: readonly (Vendor | undefined)[];
  /** The options that they were read with. */
  readonly reading?: Recipe["reading"];
}

export function isPrices(data: object): data is Prices {
  return "numbers" in data && data.numbers instanceof Map && !isPanel(data);
}

function refereeOf(parts: readonly PricePart[], starts: readonly number[], options: PriceOptions): Referee {
  return (earlier, later, column) => {
    const [[first, row], [second, other]] = [earlier, later].map((stacked) => {
      const at = starts.findLastIndex((start) => start <= stacked);
      return [parts[at], stacked - starts[at]] as const;
    });
    if (first === second && differInTime(first, row, other)) throw intradayError(first.source, first.days[row]);
    if (options.duplicates) return options.duplicates;
    const places = `${first.source}, ${placeOf(first, row)} and ${first === second ? "" : `${second.source}, `}${placeOf(second, other)}`;
    const subject = `${first.assets.labels[first.assets.codes[row]]} on ${formatDate(first.days[row])}`;
    const error = conflictError(places, subject, column);
    if (first === second && first.isNamedByFile) {
      error.message += " If they are different stocks, name their column with --asset.";
    }
    throw error;
  };
}

/** All parts' rows as one table. */
export function stackPrices(given: readonly PricePart[], options: PriceOptions): Prices {
  const parts = given.filter((part) => part.days.length > 0);
  if (parts.length === 0) {
    throw new InputError("There are no prices in the input. Give files with dates and daily closing prices.");
  }
  const empty = given.filter((part) => part.days.length === 0).map((part) => part.assets.labels[0]);
  if (empty.length > 0) options.onNotice?.(`No prices at all for ${listSome(empty)}.`);
  checkSize("The price table", sum(parts.map(({ days }) => days.length)), parts[0].numbers.size, LIMITS.priceRows);
  const { rows, starts } = stackRows(parts);
  const firms = rows.texts.get("firm");
  const assets = firms ? nameFirms(firms, rows.assets, rows.days) : rows.assets;
  rows.texts.delete("firm");
  noteLookAlikes(assets.labels, options.onNotice);
  const vendors: (Vendor | undefined)[] = assets.labels.map(() => undefined);
  parts.forEach(({ vendor }, at) => {
    for (let row = starts[at]; vendor && row < starts[at + 1]; row++) vendors[assets.codes[row]] = vendor;
  });
  const remarks = parts.flatMap(({ vendor, remarks: own = [] }) => [
    ...(vendor ? [`Recognised the layout of ${vendor.name}.`] : []),
    ...own,
  ]);
  for (const remark of new Set(remarks)) options.onNotice?.(remark);
  const { offsets, minor } = sortByKeys(
    { ...rows, assets },
    assets.codes,
    rows.days,
    refereeOf(parts, starts, options),
  );
  const sectors = rows.texts.get("sector");
  return {
    assets: assets.labels,
    offsets,
    days: minor,
    numbers: rows.numbers,
    sectors: sectors && foldCase(sectors),
    vendors,
    reading: readingOf(options),
  };
}

/** The rows up to a day. */
export function pricesUntil(prices: Prices, day: number): Prices {
  if (day === Infinity) return prices;
  const { offsets, days } = prices;
  const rows = rowsWhere(0, days.length, (row) => days[row] <= day);
  if (rows.length === 0) throw new InputError(`--as-of ${formatDate(day)} is before the first price.`);
  const sizes = prices.assets.map(
    (_, asset) => lastAtOrBefore(days, day, offsets[asset], offsets[asset + 1]) + 1 - offsets[asset],
  );
  return {
    ...prices,
    assets: prices.assets.filter((_, asset) => sizes[asset] > 0),
    vendors: prices.vendors?.filter((_, asset) => sizes[asset] > 0),
    offsets: offsetsOf(sizes.filter(Boolean)),
    days: lookUp(rows, days),
    numbers: mapValues(prices.numbers, (column) => takeNumbers(column, rows)),
    sectors: prices.sectors && takeTexts(prices.sectors, rows),
  };
}

/** Gives each asset's rows its sector. */
export function withSectorTable(prices: Prices, sectorTable: NonNullable<Recipe["sectors"]>): Prices {
  const [find, codes] = [assetFinder(prices.assets), new Int32Array(prices.days.length).fill(-1)];
  sectorTable.forEach(
    ([asset], at) => find(asset) >= 0 && codes.fill(at, prices.offsets[find(asset)], prices.offsets[find(asset) + 1]),
  );
  return {
    ...prices,
    sectorTable,
    sectors: foldCase(
      textColumn(
        codes,
        sectorTable.map(([, sector]) => sector),
      ),
    ),
  };
}

/** Gives prices the sectors in a table of assets. Of its identifiers, the one that matches most assets is used. */
export function withSectors(prices: Prices, table: Frame, options: PriceOptions): Prices {
  const sector = findSector(table, options);
  if (sector === undefined) throw missingColumn(table, "sector");
  const keys = optionsForJoined(table, options);
  const find = assetFinder(prices.assets);
  const [best] = [...table.columns]
    .filter(([name]) => name !== sector && (isLabelName(name) || name === keys.asset))
    .map(([name, column]) => ({ name, matches: parseTexts(column).labels.filter((label) => find(label) >= 0).length }))
    .sort((a, b) => b.matches - a.matches);
  if (!best) throw missingColumn(table, "asset");
  const columns = new Map([
    ["asset", table.columns.get(best.name)!],
    ["sector", table.columns.get(sector)!],
  ]);
  const { panel } = keyFrame({ ...table, columns }, { duplicates: options.duplicates }, "optional");
  const { codes, labels } = panel.texts.get("sector")!;
  const named = new Set(panel.assets.map(find));
  const unknown = prices.assets.filter((_, asset) => !named.has(asset));
  if (best.matches === 0) {
    throw new InputError(
      `${table.source} names none of the assets in the prices. It has ${listSome(panel.assets, 3)}; ` +
        `they have ${listSome(prices.assets, 3)}. Spell them the same way.`,
    );
  }
  if (unknown.length > 0) options.onNotice?.(`${table.source} has no sector for ${listSome(unknown)}.`);
  return withSectorTable(
    prices,
    panel.assets.map((asset, row) => [asset, labels[codes[row]] ?? ""]),
  );
}

/** Prices from rows or columns in memory, long or wide, by the rules that files follow. */
export function createPrices(data: TableData, options: PriceOptions = {}): Prices {
  const frame = frameOf(data, "The price table");
  if (frame.rowCount === 0) throw new InputError("The price table has no rows.");
  checkNamedColumns(options, [...frame.columns.keys()]);
  return stackPrices(priceParts(frame, undefined, options), options);
}
