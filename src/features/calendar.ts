import { InputError } from "../errors.ts";
import { formatDate } from "../panel/panel.ts";

/** How often the panel has a row for each stock. */
export type Every = "day" | "week" | "month";

const LOOKBACK_DATES = 21;

/** The middle value; the upper one of an even number. */
export function middle(values: Int32Array | Float64Array): number {
  return values.toSorted()[values.length >> 1];
}

/**
 * The positions of the dates on which the market was open: at least half the recently usual number of stocks traded.
 * A few stray rows on a holiday do not make it a day on which all other stocks have a hole.
 */
export function openDates(tradeCounts: Int32Array): Int32Array {
  const usual = (at: number): number => middle(tradeCounts.subarray(Math.max(0, at + 1 - LOOKBACK_DATES), at + 1));
  return tradeCounts.map((_, at) => at).filter((at) => tradeCounts[at] > 0 && 2 * tradeCounts[at] >= usual(at));
}

/** Refuses weekly or monthly prices, for which windows counted in days would mean something else. */
export function checkDaily(days: Int32Array): void {
  const gap = middle(days.subarray(1).map((day, at) => day - days[at]));
  if (gap > 4) {
    throw new InputError(
      `The prices are about ${gap} days apart, but features need daily prices. ` +
        "Give daily ones, and choose the panel's frequency with --every.",
    );
  }
}

const PERIOD_OF: Record<Every, (day: number) => number | string> = {
  day: (day) => day,
  // Day 0 was a Thursday; weeks run from Monday to Sunday.
  week: (day) => Math.floor((day + 3) / 7),
  month: (day) => formatDate(day).slice(0, 7),
};

/** The position of each period's last market day. The final day always ends a period. */
export function periodEnds(days: Int32Array, every: Every): Int32Array {
  if (!Object.hasOwn(PERIOD_OF, every)) throw new InputError(`--every must be day, week or month, not "${every}".`);
  const periods = Array.from(days, PERIOD_OF[every]);
  return days.map((_, at) => at).filter((at) => periods[at] !== periods[at + 1]);
}
