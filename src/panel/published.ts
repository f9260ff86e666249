// Values that count from the day after they were published, such as a firm's accounts.
import { InputError, listSome } from "../errors.ts";
import { lastAtOrBefore, mapValues, offsetsOf, withoutUndefined } from "../numeric/arrays.ts";
import { countPresent } from "../numeric/moments.ts";
import { ascendingOrder } from "../numeric/ranks.ts";
import type { NumberColumn } from "../table/column.ts";
import { endsMonth, formatDate } from "../table/days.ts";
import { cellError, type Frame, lookUp, placeOf } from "../table/frame.ts";
import { findAsset, findDate, holdsDates, missingColumn, namedColumn, parseAssets } from "../table/keys.ts";
import { findColumn, plainName } from "../table/names.ts";
import { parseSpans } from "../table/parse-dates.ts";
import { arrange, type Referee, takeNumbers } from "./arrange.ts";
import { conflictError, isAmong, optionsForJoined, type TableOptions, typeColumns } from "./from-frame.ts";
import { assetFinder } from "./match-assets.ts";
import { dayOfEachRow, type Panel, type PanelIndex } from "./panel.ts";
import type { FundamentalsSource } from "./recipe.ts";

/** Names of the day on which a row became known, and of the end of the period that it describes. */
const PUBLICATION_NAMES = [
  ..."f_ann_date rdq filed filing_date filed_date date_filed ann_date announcement_date announce_date announced".split(
    " ",
  ),
  ..."publish_date published publication_date pub_date published_date release_date disclosed_date accepted_date datekey".split(
    " ",
  ),
  ..."available_date known known_date known_on as_of_date as_of report_date reported_date 公告日期".split(" "),
];
const PERIOD_END_NAMES = [
  ..."period_end period_end_date end_date datadate fiscal_date_ending fiscal_period_end calendardate report_period".split(
    " ",
  ),
  ..."quarter_end stat_date period end 报告期".split(" "),
];
export const DATING_NAMES = [...PUBLICATION_NAMES, ...PERIOD_END_NAMES];
/** Numbers that say which period a row is about. */
const PERIOD_NUMBERS =
  /^(fy|f?year|fyearq|fqtr|fyr|fp|fiscal(year|quarter)|quarter|reporttype|comptype|endtype|updateflag)$/;

/** Annual accounts are due within four months in the slowest large markets. */
export const SAFE_LAG_DAYS = 120;
/** A year and a quarter, so that yearly values last until the next are out. */
export const DEFAULT_MAX_AGE = 460;

/** How to date a table of published values. */
export interface PublishedOptions extends TableOptions {
  /** The column of the day on which each row became known. Usual names are found without it. */
  readonly known?: string;
  /** The calendar days for which a value counts; 460 by default. */
  readonly maxAge?: number;
}

/** A table whose dates are the days on which its rows became known. */
export interface Fundamentals {
  readonly title: string;
  readonly table: Panel;
  readonly maxAge: number;
  /** Where it can be read again, if it came from a file. */
  readonly source?: FundamentalsSource;
}

/** The columns that date a table's rows, if it has them. A "report date" that only ever ends a month is a period's end. */
export function findDatings(frame: Frame, options: PublishedOptions): { known?: string; periodEnd?: string } {
  const names = [...frame.columns.keys()];
  const periodEnd = findColumn(
    // These two may as well be numbers, while the others may be dates that a spreadsheet has made numbers of.
    names.filter((name) => !isAmong(name, ["period", "end"]) || holdsDates(frame, name)),
    PERIOD_END_NAMES,
  );
  if (options.known !== undefined) return { known: namedColumn(frame, options.known, "--known"), periodEnd };
  const known = findColumn(names, PUBLICATION_NAMES);
  if (known === undefined || !/^report/i.test(known)) return { known, periodEnd };
  const [days] = parseSpans(frame, [known], options.dateOrder);
  const isPeriodEnd = days.length > 3 && days.every((day) => Number.isNaN(day) || endsMonth(day));
  return isPeriodEnd ? { periodEnd: periodEnd ?? known } : { known, periodEnd };
}

/** Keys a table by the day on which each row became known. With only a period's end, that is SAFE_LAG_DAYS later. */
export function fundamentalsOf(frame: Frame, options: PublishedOptions, periodColumn?: string): Fundamentals {
  const { source: title, rowCount } = frame;
  const { maxAge = DEFAULT_MAX_AGE, onNotice } = options;
  const found = { ...findDatings(frame, options), ...withoutUndefined({ periodEnd: periodColumn }) };
  const plain =
    (found.known ?? found.periodEnd) ? undefined : findDate(frame, optionsForJoined(frame, options).date, "required");
  if ((found.known ?? found.periodEnd ?? plain) === undefined) {
    throw new InputError(
      `${title} does not say when its values became known. Name that column with --known. Its columns: ${listSome([...frame.columns.keys()], 12)}.`,
    );
  }
  const daysOf = (name: string | undefined): Float64Array =>
    name === undefined ? new Float64Array(rowCount).fill(NaN) : parseSpans(frame, [name], options.dateOrder)[0];
  // A plain date that only ever ends a month is a period's end too.
  const isPlainEnd = plain !== undefined && daysOf(plain).every(endsMonth);
  const { known = isPlainEnd ? undefined : plain, periodEnd = isPlainEnd ? plain : undefined } = found;
  const [published, ends] = [daysOf(known), daysOf(periodEnd)];
  const days = published.map((day, row) => (Number.isNaN(day) ? ends[row] + SAFE_LAG_DAYS : day));
  const undated = days.findIndex(Number.isNaN);
  if (undated >= 0) {
    throw cellError(frame, (known ?? periodEnd)!, undated, "the date is missing. Fill it in or remove the row.");
  }
  const lagged = rowCount - countPresent(published);
  const lag = `${SAFE_LAG_DAYS} days after "${periodEnd}", the end of their period`;
  const when =
    known === undefined
      ? `${lag}, since no column says when they were published (name one with --known)`
      : `the day after "${known}"${lagged > 0 ? ` (${lagged} rows lack it, and count from ${lag})` : ""}`;
  onNotice?.(`${title}: values count from ${when}, for up to ${maxAge} days.`);

  // Where one day's filing has several periods, the latest period is the news.
  const asset =
    findAsset(frame, optionsForJoined(frame, options).asset) ?? findColumn([...frame.columns.keys()], ["tic"]);
  if (asset === undefined) throw missingColumn(frame, "asset");
  const assets = parseAssets(frame, asset);
  const names = [...frame.columns.keys()].filter(
    (name) => ![asset, known, periodEnd].includes(name) && !PERIOD_NUMBERS.test(plainName(name)),
  );
  const referee: Referee = (earlier, later, column) => {
    if (Math.abs(ends[earlier] - ends[later]) > 0) return ends[earlier] < ends[later] ? "last" : "first";
    if (options.duplicates) return options.duplicates;
    throw conflictError(
      `${title}, ${placeOf(frame, earlier)} and ${placeOf(frame, later)}`,
      `${assets.labels[assets.codes[later]]} on ${formatDate(days[later])}`,
      column,
    );
  };
  const { numbers } = typeColumns(frame, names.sort(), options);
  if (numbers.size === 0) throw new InputError(`${title} has no column of numbers to join.`);
  return {
    title,
    maxAge,
    table: arrange({ days: Int32Array.from(days), assets, numbers, texts: new Map(), isBorrowed: true }, referee),
  };
}

/** Fundamentals by the assets of another table: asset `a` has the rows `order[starts[a]]` up to `order[starts[a + 1]]`, oldest first. */
export interface Published extends Pick<Fundamentals, "maxAge"> {
  readonly starts: Int32Array;
  readonly order: Int32Array;
  /** For each place in `order`. */
  readonly days: Int32Array;
  readonly columns: ReadonlyMap<string, NumberColumn>;
}

export function publishedFor({ table, maxAge, title }: Fundamentals, assets: readonly string[]): Published {
  const find = assetFinder(assets);
  const owners = lookUp(table.assetOfRow, table.assets.map(find));
  const order = ascendingOrder(Float64Array.from(owners, (asset) => (asset < 0 ? NaN : asset)));
  if (order.length === 0) {
    throw new InputError(
      `${title} names none of the stocks. It has ${listSome(table.assets, 3)}; the data has ${listSome(assets, 3)}. Spell them the same way.`,
    );
  }
  const sizes = new Int32Array(assets.length);
  for (const row of order) sizes[owners[row]]++;
  return { starts: offsetsOf(sizes), order, days: lookUp(order, dayOfEachRow(table)), columns: table.numbers, maxAge };
}

/** The asset's latest row that became known before a day, by at most the greatest age, or -1. */
function rowAsOf({ starts, order, days, maxAge }: Published, asset: number, day: number): number {
  const place = lastAtOrBefore(days, day - 1, starts[asset], starts[asset + 1]);
  return place >= starts[asset] && day - days[place] <= maxAge ? order[place] : -1;
}

/** Writes one asset's values of a column as they were known on each of some days. */
export function readPublished(
  published: Published,
  name: string,
  asset: number,
  days: Int32Array,
  target: Float64Array,
): void {
  const column = published.columns.get(name)!;
  for (let at = 0; at < days.length; at++) target[at] = column[rowAsOf(published, asset, days[at])] ?? NaN;
}

/** The fundamentals' columns as they were known on each row's date. */
export function joinPublished(
  index: PanelIndex,
  fundamentals: Fundamentals,
  onNotice?: (message: string) => void,
): Map<string, NumberColumn> {
  const published = publishedFor(fundamentals, index.assets);
  const rows = dayOfEachRow(index).map((day, row) => rowAsOf(published, index.assetOfRow[row], day));
  const matched = rows.filter((row) => row >= 0).length;
  if (matched < rows.length) {
    onNotice?.(`${fundamentals.title} has values for ${Math.floor((100 * matched) / rows.length)}% of the rows.`);
  }
  return mapValues(published.columns, (column) => takeNumbers(column, rows));
}

/** A panel with the fundamentals' columns. They are features of their own accord, unless they are `joined`. */
export function withPublished(
  panel: Panel,
  fundamentals: Fundamentals,
  joined: boolean,
  onNotice?: (message: string) => void,
): Panel {
  const names = [...fundamentals.table.numbers.keys()];
  const clash = names.find((name) => panel.numbers.has(name) || panel.texts.has(name));
  if (clash !== undefined) {
    throw new InputError(
      `${fundamentals.title} has a column "${clash}", and so has the panel. Rename it in one of them.`,
    );
  }
  const numbers = new Map([...panel.numbers, ...joinPublished(panel, fundamentals, onNotice)]);
  return { ...panel, numbers, joined: new Set([...panel.joined, ...(joined ? names : [])]) };
}

/** Whether a panel was made with these fundamentals, and so has their columns. */
export function hasPublished({ recipe, numbers }: Panel, { table }: Fundamentals): boolean {
  return recipe?.fundamentals !== undefined && [...table.numbers.keys()].every((name) => numbers.has(name));
}
