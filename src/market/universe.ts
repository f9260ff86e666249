import { InputError, listSome } from "../errors.ts";
import { masked } from "../numeric/arrays.ts";
import { ascendingOrder, median } from "../numeric/ranks.ts";
import { optionsForJoined, type TableOptions } from "../panel/from-frame.ts";
import { during } from "../panel/links.ts";
import { assetFinder } from "../panel/match-assets.ts";
import type { PanelIndex } from "../panel/panel.ts";
import type { Members, UniverseSettings } from "../panel/recipe.ts";
import type { NumberColumn } from "../table/column.ts";
import { cellError, type Frame } from "../table/frame.ts";
import { findAsset, findDate, missingColumn, parseAssets } from "../table/keys.ts";
import { findColumn } from "../table/names.ts";
import { parseDates, parseSpans } from "../table/parse-dates.ts";

/** A span that has not ended, in a form that JSON keeps. */
export const OPEN_END = 1e6;

const NAMES = {
  start: [
    "start",
    "start_date",
    "from",
    "from_date",
    "joined",
    "added",
    "date_added",
    "in_date",
    "begin",
    "mbrstartdt",
  ],
  end: [
    "end",
    "end_date",
    "to",
    "to_date",
    "thru",
    "until",
    "left",
    "removed",
    "date_removed",
    "out_date",
    "ending",
    "mbrenddt",
  ],
  list: ["tickers", "symbols", "members", "constituents"],
};
export const MEMBER_COLUMNS = Object.values(NAMES).flat();

/** Each list of members holds until the next. */
function spansOfLists(days: Int32Array, namesAt: (row: number) => string[]): Members {
  const dates = [...new Set(days)].sort((one, other) => one - other);
  const next = new Map(dates.map((day, at) => [day, dates[at + 1] ?? OPEN_END]));
  const spans: [string, number, number][] = [];
  const latest = new Map<string, [string, number, number]>();
  for (const row of ascendingOrder(days)) {
    for (const asset of namesAt(row)) {
      const span = latest.get(asset);
      if (span && span[2] >= days[row]) span[2] = next.get(days[row])!;
      else latest.set(asset, spans[spans.push([asset, days[row], next.get(days[row])!]) - 1]);
    }
  }
  return spans;
}

/** Membership from `asset`, `start` and `end` spans, or from `date` and `asset` rows. */
export function membersOf(frame: Frame, options: TableOptions): Members {
  const columns = [...frame.columns.keys()];
  const keys = optionsForJoined(frame, options);
  const [start, end, list] = Object.values(NAMES).map((names) => findColumn(columns, names));
  const [asset, date] = [
    findAsset(frame, keys.asset) ?? list,
    start ? undefined : findDate(frame, keys.date, "required"),
  ];
  if (asset === undefined) throw missingColumn(frame, "asset", 'the header "asset"');
  const { codes, labels } = parseAssets(frame, asset);
  const sorted = (spans: Members): Members =>
    spans.toSorted((a, b) => (a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : a[1] - b[1]));
  if (date !== undefined) {
    const namesAt = (row: number): string[] =>
      asset === list ? labels[codes[row]].split(/\s*,\s*/) : [labels[codes[row]]];
    return sorted(spansOfLists(parseDates(frame, date, options.dateOrder).days, namesAt));
  }
  if (start === undefined || end === undefined) {
    throw new InputError(
      `${frame.source} does not say when each stock was a member, and today's members would flatter the past. Give --members the columns asset, start and end, or date and asset. Its columns: ${listSome(columns, 12)}.`,
    );
  }
  const [starts, ends] = parseSpans(frame, [start, end], options.dateOrder);
  return sorted(
    Array.from(codes, (code, row) => {
      if (ends[row] < starts[row]) throw cellError(frame, end, row, "the span ends before it starts. Correct the row.");
      return [
        labels[code],
        Number.isNaN(starts[row]) ? -OPEN_END : starts[row],
        Number.isNaN(ends[row]) ? OPEN_END : ends[row],
      ];
    }),
  );
}

function keepMembers(
  index: PanelIndex,
  eligible: Uint8Array,
  members: Members,
  notify: (message: string) => void,
): void {
  const { dates, offsets, assets, assetOfRow } = index;
  const find = assetFinder(assets);
  const spans = assets.map((): Members[number][] => []);
  const absent = new Set<string>();
  for (const span of members) {
    const asset = find(span[0]);
    if (asset >= 0) spans[asset].push(span);
    else if (span[1] <= dates[dates.length - 1] && span[2] > dates[0]) absent.add(span[0]);
  }
  if (spans.every(({ length }) => length === 0)) {
    throw new InputError(
      `--members names none of the stocks. It has ${listSome(
        members.map(([asset]) => asset),
        3,
      )}; the data has ${listSome(assets, 3)}. Spell them the same way.`,
    );
  }
  if (absent.size > 0) {
    notify(`Members with no rows in the data, which may be those that failed: ${listSome([...absent])}.`);
  }
  dates.forEach((day, period) => {
    for (let row = offsets[period]; row < offsets[period + 1]; row++) {
      if (!spans[assetOfRow[row]].some(([, start, end]) => start <= day && day < end)) eligible[row] = 0;
    }
  });
}

/** Daily returns that follow each other this closely come from quotes that lag the market, so the default floor is this many times higher. */
const STALE = { autocorrelation: 0.5, floors: 10 };

/** Takes the stocks that the settings rule out from `eligible`. Without `minMoney`, the floor is `medianShare` of the median's. */
export function narrowUniverse(
  index: PanelIndex,
  eligible: Uint8Array,
  { money, price, staleness }: Readonly<Partial<Record<"money" | "price" | "staleness", NumberColumn>>>,
  { members, top, minMoney, minPrice, medianShare = 0 }: UniverseSettings & { readonly medianShare?: number },
  notify: (message: string) => void = () => {},
): void {
  if (!money && (top !== undefined || minMoney)) {
    throw new InputError(
      `--${top === undefined ? "min-money" : "top"} needs each stock's money traded. Give prices with a volume or an amount, or name a panel's column with --money.`,
    );
  }
  if (!price && minPrice) {
    throw new InputError(
      "--min-price needs prices before adjustment, since the level of an adjusted price reveals later splits. Give prices with a close, or a panel with a column trading_price.",
    );
  }
  if (members) keepMembers(index, eligible, members, notify);
  for (let period = 0; period < index.dates.length && (money || minPrice); period++) {
    const inside = during(eligible, index.offsets, period);
    const [traded, prices, stale] = [money, price, staleness].map(
      (column) => column && during(column, index.offsets, period),
    );
    const floor = minMoney ?? (medianShare && traded ? medianShare * median(masked(traded, inside)) : 0);
    for (let stock = 0; stock < inside.length; stock++) {
      const own = stale && stale[stock] > STALE.autocorrelation ? STALE.floors * floor : floor;
      // A stock whose money is unknown passes the default floor, since some downloads of a folder may lack volumes.
      const isThin = traded && (minMoney ? !(traded[stock] >= minMoney) : traded[stock] < own);
      if (isThin || (minPrice && !(prices![stock] >= minPrice))) inside[stock] = 0;
    }
    if (top === undefined) continue;
    const most = ascendingOrder(masked(traded!, inside)).slice(-top);
    inside.fill(0);
    for (const stock of most) inside[stock] = 1;
  }
}
