import { cellError, distinctCells, type Frame, lookUp, quote, textColumn, textOf } from "./frame.ts";
import { isMissing } from "./parse-numbers.ts";

/** Which comes first in a date such as 01/02/2020. */
export type DateOrder = "day-first" | "month-first";

const DAY = 86_400_000;
const SPREADSHEET_EPOCH = 25_569;
const TIME =
  /(?:T|,? +)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:[a-z]{1,5})? ?(?:[+-]\d\d(?::?\d\d)?)?(?: ?[[(].*[\])])?$/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +/i;
const MONTHS = [
  /^(jan|ene|gen)/,
  /^(f[eé][bv])/,
  /^(m[aä]r|mrz)/,
  /^(a[pbv]r)/,
  /^(ma[yig]|mei)/,
  /^(jun|juin|giu)/,
  /^(jul|juil|lug)/,
  /^(aug|ago|ao[uû])/,
  /^(se[pt])/,
  /^(o[ckut]t)/,
  /^nov/,
  /^(d[eéi][cz])/,
];

function calendarDay(year: number, month: number, day: number): number {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day && year >= 1800 && year < 2200;
  return exists ? date.getTime() / DAY : NaN;
}

function monthEnd(year: number, month: number): number {
  return calendarDay(year, month, new Date(Date.UTC(year, month, 0)).getUTCDate());
}

function monthOf(text: string): number {
  return /^\d/.test(text) ? Number(text) : MONTHS.findIndex((name) => name.test(text.toLowerCase())) + 1;
}

function yearOf(text: string): number {
  const year = Number(text);
  return text.length === 2 ? year + (year < 50 ? 2000 : 1900) : year;
}

/** A count of seconds, or of their thousandths, millionths or billionths, since 1970. */
function epochDay(count: number): number {
  while (count >= 5e9) count /= 1000;
  return count < 1e8 ? NaN : Math.floor(count / 86_400);
}

type Spelling = readonly [RegExp, (parts: string[], order: DateOrder) => number];

const SPELLINGS: readonly Spelling[] = [
  [/^(\d{4})[-/. 年]+(\d\d?|\p{L}{3,})[-/. 月]+(\d\d?)[日.]?$/u, ([y, m, d]) => calendarDay(+y, monthOf(m), +d)],
  [/^(\d{4})(\d\d)(\d\d)(?:\.0+)?$/, ([y, m, d]) => calendarDay(+y, +m, +d)],
  [
    /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)$/,
    ([a, b, y], order) => (order === "day-first" ? calendarDay(yearOf(y), +b, +a) : calendarDay(yearOf(y), +a, +b)),
  ],
  [
    /^(\d\d?)(?:st|nd|rd|th)?[-/. ]*(\p{L}{3,})[-/., ]*(\d{4}|\d\d)$/u,
    ([d, m, y]) => calendarDay(yearOf(y), monthOf(m), +d),
  ],
  [
    /^(\p{L}{3,})[-/. ]+(\d\d?)(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)$/u,
    ([m, d, y]) => calendarDay(yearOf(y), monthOf(m), +d),
  ],
  // A whole period stands for its last day.
  [/^(\d{4})(?:[-/m年](\d\d?)月?|(\d\d)(?:\.0+)?)$/i, ([y, m, compact]) => monthEnd(+y, +(m ?? compact))],
  [/^(\p{L}{3,}|\d\d?)[-/ ]+(\d{4})$/u, ([m, y]) => monthEnd(+y, monthOf(m))],
  [/^(\d{4})(?:年|\.0+)?$/, ([y]) => monthEnd(+y, 12)],
  [/^(\d{4})[- ]?Q([1-4])$/i, ([y, quarter]) => monthEnd(+y, 3 * +quarter)],
  [/^\d{4}-\d\d-\d\d\/(\d{4})-(\d\d)-(\d\d)$/, ([y, m, d]) => calendarDay(+y, +m, +d)],
  // Serial numbers from 1968 on. Smaller ones may as well count days from 1960 or 1970, as Stata and R do.
  [/^([2-6]\d{4})(?:\.\d+)?$/, ([serial]) => (+serial >= 25_000 ? +serial - SPREADSHEET_EPOCH : NaN)],
  [/^(\d{9,19})(?:\.\d+)?$/, ([count]) => epochDay(+count)],
];

/** The day that `text` names, or NaN. A time and a zone are ignored, so a timestamp keeps its local date. */
export function parseDate(text: string, order: DateOrder = "day-first"): number {
  if (text.length > 80) return NaN;
  const date = text.normalize("NFKC").replace(WEEKDAY, "").replace(TIME, "");
  for (const [pattern, read] of SPELLINGS) {
    const match = pattern.exec(date);
    if (match) return read(match.slice(1), order);
  }
  return NaN;
}

/** Whether `text` is a date that nobody would take for a quantity. */
export function looksLikeDate(text: string): boolean {
  if (/^[\d.]+$/.test(text) && !/^(\d{8}|\d+\.\d+\.\d+)$/.test(text)) return false;
  return !Number.isNaN(parseDate(text)) || !Number.isNaN(parseDate(text, "month-first"));
}

// A folder of price files spells the same few thousand dates in every file.
const remembered = new Map<string, Readings>();

interface Readings {
  readonly dayFirst: number;
  readonly monthFirst: number;
  /** The time of day as it is written, or nothing. */
  readonly time: string;
}

function readingsOf(text: string): Readings {
  let readings = remembered.get(text);
  if (readings === undefined) {
    if (remembered.size > 50_000) remembered.clear();
    const time = /\d\d?:\d\d|^\d{9,}|^\d{5}\.\d+/.exec(text)?.[0] ?? "";
    readings = { dayFirst: parseDate(text, "day-first"), monthFirst: parseDate(text, "month-first"), time };
    remembered.set(text, readings);
  }
  return readings;
}

/** A column's dates. */
export interface ParsedDates {
  /** Each row's day since 1970-01-01. */
  readonly days: Int32Array;
  /** Where any row has a time of day, a code for each one's, or -1. */
  readonly times?: Int32Array;
}

/** Whether two rows give different times of day. */
export function differInTime({ times }: ParsedDates, row: number, other: number): boolean {
  return times !== undefined && times[row] >= 0 && times[other] >= 0 && times[row] !== times[other];
}

/** Reads a whole column in one order of day and month, and refuses it when both orders fit. */
export function parseDates(frame: Frame, name: string, order?: DateOrder): ParsedDates {
  const { cells, codes } = distinctCells(frame.columns.get(name)!);
  const texts = cells.map(textOf);
  const readings = texts.map(readingsOf);
  const refuse = (code: number, problem: string): never => {
    throw cellError(frame, name, codes.indexOf(code), problem);
  };
  const [dayFirst, monthFirst] = [readings.map((each) => each.dayFirst), readings.map((each) => each.monthFirst)];
  const failures = (days: number[]): number => days.filter(Number.isNaN).length;
  const chosen = order ?? (failures(dayFirst) <= failures(monthFirst) ? "day-first" : "month-first");
  const [days, others] = chosen === "day-first" ? [dayFirst, monthFirst] : [monthFirst, dayFirst];

  const bad = days.findIndex(Number.isNaN);
  if (bad >= 0) {
    if (texts[bad] === "") refuse(bad, "the date is missing. Fill it in or remove the row.");
    const fix = Number.isNaN(others[bad])
      ? "a date. Write it as 2020-01-31, or name the date column with --date."
      : `a ${chosen} date. Write every date the same way, and check --date-order.`;
    refuse(bad, `${quote(texts[bad])} is not ${fix}`);
  }
  const unclear = order === undefined && failures(others) === 0 ? days.findIndex((day, at) => day !== others[at]) : -1;
  if (unclear >= 0) {
    refuse(
      unclear,
      `${quote(texts[unclear])} may have the day or the month first, and no other date tells. ` +
        "Pass --date-order day-first or --date-order month-first.",
    );
  }
  const hasTimes = readings.some(({ time }) => time !== "");
  return {
    days: lookUp(codes, days),
    times: hasTimes
      ? textColumn(
          codes,
          readings.map(({ time }) => time),
        ).codes
      : undefined,
  };
}

/** Columns of dates that may be missing, as the ends of spans may. They share one order of day and month. */
export function parseSpans(frame: Frame, names: readonly string[], order?: DateOrder): Float64Array[] {
  const places: [name: string, row: number][] = [];
  const cells: string[] = [];
  for (const name of names) {
    const { cells: distinct, codes } = distinctCells(frame.columns.get(name)!);
    // Databases end an open span in a year such as 9999.
    const texts = distinct
      .map(textOf)
      .map((text) => (isMissing(text) || /^(9999|2999|2262)|9999$/.test(text) ? "" : text));
    codes.forEach((code, row) => texts[code] && places.push([name, row]) && cells.push(texts[code]));
  }
  const title = names.join('" or "');
  const stacked = {
    ...frame,
    columns: new Map([[title, { cells }]]),
    numbering: { ...frame.numbering, rows: Int32Array.from(places, ([, row]) => row) },
  };
  const { days } = parseDates(stacked, title, order);
  const columns = names.map(() => new Float64Array(frame.rowCount).fill(NaN));
  places.forEach(([name, row], at) => (columns[names.indexOf(name)][row] = days[at]));
  return columns;
}
