import { listSome } from "../errors.ts";
import { mapValues, rowsWhere } from "../numeric/arrays.ts";
import { type LooseRows, takeNumbers, takeTexts } from "../panel/arrange.ts";
import { optionsForJoined } from "../panel/from-frame.ts";
import type { NumberColumn, TextColumn } from "../table/column.ts";
import { type Frame, lookUp, textColumn } from "../table/frame.ts";
import { findAsset, findDate, isIndexName, missingColumn, parseAssets, parseTexts } from "../table/keys.ts";
import { findColumn, plainName, USUAL_NAMES } from "../table/names.ts";
import { parseDates, type ParsedDates } from "../table/parse-dates.ts";
import { isMissing, parseNumbers } from "../table/parse-numbers.ts";
import { parseFields } from "./columns.ts";
import {
  findFields,
  FIRM_NAMES,
  namedColumns,
  PRICE_ASSET_NAMES,
  PRICE_NAMES,
  type PriceField,
  type PriceOptions,
} from "./fields.ts";
import { soleFirm } from "./firms.ts";
import { recogniseVendor, type Vendor } from "./vendors.ts";

/** Some rows of prices under the standard column names, and where they came from. */
export interface PricePart extends LooseRows, ParsedDates, Pick<Frame, "source" | "numbering"> {
  /** Whether the asset was taken from the file's name. */
  readonly isNamedByFile?: boolean;
  readonly vendor?: Vendor;
  /** What the user should know of how it was read. */
  readonly remarks?: readonly string[];
}

type Fields = ReadonlyMap<PriceField, string>;

/** No vendor gives more columns than this for one stock. */
const MOST_FIELDS = 20;

const hasPrice = (fields: Fields): boolean => fields.has("close") || fields.has("adj_close");
const looksLikeWord = (name: string): boolean => /^[\p{L} ._/()-]+$/u.test(name) && /[^A-Z ._/()-]/.test(name);

/** A word in capitals may be a ticker, even NONE. */
const isNoName = (text: string): boolean => isMissing(text) && !/^(?!NA$|NULL$)[A-Z]+$/.test(text);

function oneAsset(name: string, rowCount: number): TextColumn {
  return { codes: new Int32Array(rowCount), labels: [name.normalize()] };
}

/** The sector column, if the table has one. */
export function findSector(frame: Frame, options: PriceOptions): string | undefined {
  if (options.sector === "none") return undefined;
  return findColumn([...frame.columns.keys()], [options.sector ?? [], USUAL_NAMES.sector].flat());
}

/** Where some of a table's rows come from, and their dates. */
function originOf(
  { source, numbering }: Frame,
  { days, times }: ParsedDates,
  rows: Int32Array,
): Pick<PricePart, "source" | "numbering" | "days" | "times"> {
  return { source, numbering: { ...numbering, rows }, days: lookUp(rows, days), times: times && lookUp(rows, times) };
}

/** One asset's columns of a wide table, without the blank rows from before its listing and after. */
function widePart(frame: Frame, dates: ParsedDates, asset: string, numbers: Map<string, NumberColumn>): PricePart {
  const prices = [numbers.get("close"), numbers.get("adj_close")].filter((column) => column !== undefined);
  const rows = dates.days.map((_, row) => row).filter((row) => prices.some((column) => !Number.isNaN(column[row])));
  return {
    ...originOf(frame, dates, rows),
    assets: oneAsset(asset, rows.length),
    numbers: new Map([...numbers].map(([field, column]) => [field, takeNumbers(column, rows)])),
    texts: new Map(),
  };
}

/** The field and the ticker of each column, where all are named like `Close_AAA` or all like `AAA.Close`. */
function flattenedLevels(names: readonly string[], options: PriceOptions): string[][] | undefined {
  if (hasPrice(findFields(names, options))) return undefined;
  const known = new Set(
    [...Object.values(PRICE_NAMES).flat(), ...namedColumns(options), "capital_gains"].map(plainName),
  );
  for (const isFieldFirst of [true, false]) {
    const levels = names.map((name) => {
      const cuts = Array.from(name.matchAll(/[_ .:|-]+/g), ({ index, 0: { length } }) => [
        name.slice(0, index),
        name.slice(index + length),
      ]);
      // The longest field wins, as "Adj Close" must over "Close".
      return isFieldFirst
        ? cuts.findLast(([field]) => known.has(plainName(field)))
        : cuts.find(([, field]) => known.has(plainName(field)));
    });
    if (levels.every((parts) => parts !== undefined)) return levels;
  }
  return undefined;
}

/** For columns named by field and ticker, in either order, each ticker's fields. */
function fieldsByTicker(
  frame: Frame,
  names: readonly string[],
  options: PriceOptions,
): { tickers: Map<string, Fields>; vendor?: Vendor } | undefined {
  // pandas names such a column ('Close', 'AAPL') in Parquet.
  const stated = names.map((name) => frame.levels?.get(name) ?? /^\('(.*)', '(.*)'\)$/.exec(name)?.slice(1));
  const levels = stated.includes(undefined) ? flattenedLevels(names, options) : (stated as (readonly string[])[]);
  if (!levels) return undefined;
  const side = [0, 1].find((at) =>
    hasPrice(
      findFields(
        levels.map((parts) => parts[at]),
        options,
      ),
    ),
  );
  if (side === undefined) return undefined;
  const tickers = new Map<string, Map<string, string>>();
  levels.forEach((parts, at) =>
    tickers.set(parts[1 - side], (tickers.get(parts[1 - side]) ?? new Map()).set(parts[side], names[at])),
  );
  const vendor = recogniseVendor(levels.map((parts) => parts[side]));
  const fieldsOf = (columns: Map<string, string>): Fields =>
    mapValues(findFields([...columns.keys()], options, vendor), (name) => columns.get(name)!);
  return { vendor, tickers: mapValues(tickers, fieldsOf) };
}

/** Whether columns under unknown words are one stock's open, high, low and close, and not several stocks. */
function isOneStock(names: readonly string[], columns: readonly NumberColumn[]): boolean {
  if (names.length > MOST_FIELDS || !names.some(looksLikeWord)) return false;
  const tops = (high: NumberColumn, other: NumberColumn): boolean =>
    other.some((value, row) => value < high[row]) &&
    other.filter((value, row) => value <= high[row] && value > 0.8 * high[row]).length > 0.95 * high.length;
  return names.length === 1 || columns.some((high) => columns.filter((other) => tops(high, other)).length >= 2);
}

/** A matrix of closes with a column for each stock. */
function matrixParts(frame: Frame, dates: ParsedDates, names: readonly string[], options: PriceOptions): PricePart[] {
  const columns = new Map<string, NumberColumn>();
  for (const name of names) {
    const column = parseNumbers(frame, name, options);
    if (column) columns.set(name, column);
  }
  const words = names.filter((name) => !columns.has(name));
  const isLong = words.length > 0 && new Set(dates.days).size < frame.rowCount;
  if (columns.size === 0 || isLong || isOneStock([...columns.keys()], [...columns.values()])) {
    throw missingColumn(frame, "closing price", "--close");
  }
  if (words.length > 0) options.onNotice?.(`${frame.source}: left out ${listSome(words)}, which hold no prices.`);
  return [...columns].map(([name, column]) => widePart(frame, dates, name, new Map([["close", column]])));
}

/** Each row's permanent identifier, unless the user chose the asset column. */
function firmsOf(
  frame: Frame,
  vendor: Vendor | undefined,
  options: PriceOptions,
): { names: string[]; firms: TextColumn } | undefined {
  const columns = [...frame.columns.keys()];
  const usual = options.asset === undefined ? (vendor?.firm ?? [findColumn(columns, FIRM_NAMES) ?? []].flat()) : [];
  const names = (options.firm === undefined ? usual : [options.firm]).flatMap(
    (name) => findColumn(columns, [name]) ?? [],
  );
  if (names.length === 0) return undefined;
  const [firms, issues] = names.map((name) => parseTexts(frame.columns.get(name)!, isNoName));
  if (!issues) return { names, firms };
  // A firm's first issue goes by the firm's own number.
  const labels = firms.labels.flatMap((firm) =>
    issues.labels.map((issue) => (/^0?1W?$/.test(issue) ? firm : `${firm}-${issue}`)),
  );
  const codes = firms.codes.map((firm, row) =>
    firm < 0 ? -1 : firm * issues.labels.length + Math.max(0, issues.codes[row]),
  );
  return { names, firms: textColumn(codes, labels) };
}

/** The part without the rows of bonds, warrants and block deals that an exchange lists under the same tickers. */
function ordinaryShares(part: PricePart, frame: Frame, { shares }: Vendor): PricePart {
  const column = shares && findColumn([...frame.columns.keys()], shares.columns);
  if (!column) return part;
  const { codes, labels } = parseTexts(frame.columns.get(column)!);
  const rows = rowsWhere(0, codes.length, (row) => shares.values.includes(labels[codes[row]]));
  if (rows.length === codes.length) return part;
  return {
    ...part,
    ...originOf(frame, part, rows),
    assets: takeTexts(part.assets, rows),
    numbers: mapValues(part.numbers, (values) => takeNumbers(values, rows)),
    texts: mapValues(part.texts, (texts) => takeTexts(texts, rows)),
    remarks: [...(part.remarks ?? []), `Only the series ${shares.values.join(", ")} are read.`],
  };
}

/** A table's prices, whether it is long, wide, or one stock's, in which case the stock is called `fileName`. */
export function priceParts(frame: Frame, fileName: string | undefined, options: PriceOptions): PricePart[] {
  const vendor = recogniseVendor([...frame.columns.keys()]);
  const keys = optionsForJoined(frame, {
    ...options,
    date: options.date ?? vendor?.columns?.date?.[0],
    asset: options.asset ?? vendor?.columns?.asset?.[0],
  });
  const date = findDate(frame, keys.date, "required");
  if (date === undefined) throw missingColumn(frame, "date");
  const dates = parseDates(frame, date, options.dateOrder);
  const names = [...frame.columns.keys()].filter((name) => name !== date && !isIndexName(name));

  const wide = fieldsByTicker(frame, names, options);
  if (wide) {
    return Array.from(wide.tickers, ([ticker, fields]) => {
      const { numbers, remarks } = parseFields(frame, fields, options, wide.vendor);
      return { ...widePart(frame, dates, ticker, numbers), vendor: wide.vendor, remarks };
    });
  }

  const fields = findFields(names, options, vendor);
  const identity = firmsOf(frame, vendor, options);
  const others = { ...frame, columns: new Map([...frame.columns].filter(([name]) => !identity?.names.includes(name))) };
  const asset = findAsset(others, keys.asset);
  if (!hasPrice(fields)) {
    // HIGH and LOW are tickers too, but only in a wide table of many.
    const isOneBar = fields.has("high") && fields.has("low") && names.length <= MOST_FIELDS;
    if (asset !== undefined || identity || isOneBar) throw missingColumn(frame, "closing price", "--close");
    return matrixParts(frame, dates, names, options);
  }

  const column =
    (identity && findColumn(names, ["ticker", "tic"])) ??
    asset ??
    (identity ? undefined : findColumn(names, PRICE_ASSET_NAMES));
  if (column === undefined && fileName === undefined && !identity) throw missingColumn(frame, "asset");
  // A firm may go without a ticker for a while.
  const isIdentified = identity && !identity.firms.codes.includes(-1);
  const tickers =
    column === undefined
      ? undefined
      : isIdentified
        ? parseTexts(frame.columns.get(column)!, isNoName)
        : parseAssets(frame, column);
  const sole = tickers && !identity && fileName !== undefined ? soleFirm(tickers, dates.days, fileName) : undefined;
  const sector = findSector(frame, options);
  const texts = new Map(sector === undefined ? [] : [["sector", parseTexts(frame.columns.get(sector)!)]]);
  if (identity && tickers) texts.set("firm", identity.firms);
  const { numbers, remarks } = parseFields(frame, fields, options, vendor, names);
  const part: PricePart = {
    ...dates,
    source: frame.source,
    numbering: frame.numbering,
    assets: sole
      ? oneAsset(sole, frame.rowCount)
      : (tickers ??
        (identity
          ? isIdentified
            ? identity.firms
            : parseAssets(frame, identity.names[0])
          : oneAsset(fileName!, frame.rowCount))),
    isNamedByFile: column === undefined && !identity,
    isBorrowed: frame.isBorrowed,
    remarks: [
      ...remarks,
      ...(sole
        ? [`${frame.source} holds one stock, ${sole}, under the tickers ${tickers!.labels.join(" and ")}.`]
        : []),
    ],
    numbers,
    texts,
    vendor,
  };
  return [vendor ? ordinaryShares(part, frame, vendor) : part];
}
