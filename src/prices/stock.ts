import { range } from "../numeric/arrays.ts";
import { sum } from "../numeric/moments.ts";
import type { NumberColumn } from "../table/column.ts";
import {
  adjustedVolumeSupport,
  applyEvents,
  compoundReturns,
  isSubtracted,
  laterSplits,
  splitsBetween,
  startsNegative,
} from "./adjust.ts";
import {
  distance,
  isPrice,
  type Quotes,
  restatedEvents,
  type StatedEvent,
  statedEvents,
  TELLING,
  weighEvents,
} from "./events.ts";
import { CleaningLog, type Note } from "./log.ts";
import type { Prices } from "./stack.ts";

/** A row whose price is missing or impossible. */
export const NO_PRICE = 0;
/** A row whose price was only carried forward, as in a suspension. */
export const IDLE = 1;
/** A row with a trade. */
export const TRADED = 2;

/** One stock's rows of the price table, oldest first. */
export interface Stock {
  readonly asset: number;
  readonly name: string;
  readonly quotes: Quotes;
  /** Adjusted for splits and dividends, as far as the table states them. */
  readonly prices: NumberColumn;
  /** `NO_PRICE`, `IDLE` or `TRADED`. */
  readonly states: Uint8Array;
  /** Whether the table states its splits, so that none is to be guessed. */
  readonly statesSplits: boolean;
  /** The splits that come after each row, where its close, or only its volume, has been adjusted for them. */
  readonly inClose?: Float64Array;
  readonly inVolume?: Float64Array;
  /** Whether its price as quoted can be told. */
  readonly showsQuoted: boolean;
}

/** A stock's columns, but for those that it has no value in, as in a folder of mixed files. */
function quotesOf(table: Prices, asset: number): Quotes {
  const [from, to] = [table.offsets[asset], table.offsets[asset + 1]];
  const columns = Array.from(table.numbers, ([field, column]) => [field, column.subarray(from, to)] as const);
  const given = columns.filter(([field, column]) => field === "close" || column.some((value) => !Number.isNaN(value)));
  return { ...Object.fromEntries(given), days: table.days.subarray(from, to), vendor: table.vendors?.[asset] };
}

function statesOf(prices: NumberColumn, { volume }: Quotes, note: Note): Uint8Array {
  const states = new Uint8Array(prices.length);
  for (let at = 0, last = NaN, hasHadVolume = false; at < prices.length; at++) {
    const price = prices[at];
    if (price > 0 && price < Infinity) {
      const hasVolume = volume !== undefined && volume[at] > 0;
      // An index has no volume at all, and moves nonetheless; an adjusted price drifts a little by rounding.
      states[at] = !hasVolume && hasHadVolume && Math.abs(price / last - 1) < 1e-5 ? IDLE : TRADED;
      hasHadVolume ||= hasVolume;
      last = price;
    } else if (!Number.isNaN(price)) note("not-positive", at);
  }
  return states;
}

function adjustedPrices(quotes: Quotes, events: readonly StatedEvent[], note: Note): NumberColumn {
  const { close, adj_close: adjusted, total_return: returns } = quotes;
  if (close && adjusted && isSubtracted(close, adjusted)) {
    note("subtracted", 0);
    return compoundReturns((at, last) => (adjusted[at] - adjusted[last]) / close[last], close);
  }
  const given = adjusted ?? close!;
  if (startsNegative(given)) {
    note("unusable", 0);
    return given.map(() => NaN);
  }
  if (adjusted) return adjusted;
  return returns
    ? compoundReturns(
        (at) => returns[at],
        applyEvents(given, events, () => {}),
      )
    : applyEvents(given, events, note);
}

/** Chooses each stock's prices, and tells its days with a trade from the others. */
export function readStocks(table: Prices, log: CleaningLog): Stock[] {
  const all = table.assets.map((_, asset) => quotesOf(table, asset));
  const stated = all.map(statedEvents);
  const splits = all.map(({ close, adj_close: adjusted }) => (close && adjusted ? splitsBetween(close, adjusted) : []));
  // Files that other threads read come with copies of their vendor.
  const layouts = all.map(({ vendor }) => vendor?.signature.join());
  const hasAdjustedVolume = new Map<string | undefined, boolean>();
  for (const layout of new Set(layouts)) {
    const its = range(0, all.length).filter((asset) => layouts[asset] === layout);
    const { vendor } = all[its[0]];
    const events = its.flatMap((asset) => stated[asset]);
    if (vendor?.close === "adjusted") for (const event of events) event.power = 0;
    else weighEvents(events);
    const support = sum(
      its.map((asset) => adjustedVolumeSupport(all[asset].volume ?? new Float64Array(), splits[asset])),
    );
    hasAdjustedVolume.set(layout, vendor?.volume !== "raw" && support + (vendor?.volume ? 0.3 : -0.3) > 0);
  }
  // Only a previous close needs these, to tell a dividend from a missing row.
  const tableDays = new Set(table.numbers.has("pre_close") ? table.days : []);
  const closeIsRaw =
    splits.some(({ length }) => length > 0) || stated.some((events) => events.some(({ power }) => power !== 0));

  return all.map((quotes, asset) => {
    const { days, close, adj_close: adjusted, vendor } = quotes;
    const note = log.noter(table.assets[asset], days);
    const hasSplits =
      (quotes.adj_factor ?? quotes.adj_divisor ?? quotes.split ?? quotes.split_inverse ?? quotes.total_return) !==
      undefined;
    const restated = hasSplits || adjusted ? [] : restatedEvents(quotes, tableDays);
    const prices = adjustedPrices(quotes, restated.length > 0 ? restated : stated[asset], note);
    const included = stated[asset].filter(({ kind, power }) => kind === "shares" && power === 0);
    const beyond = close && adjusted ? close[days.length - 1] / adjusted[days.length - 1] : 1;
    return {
      asset,
      name: table.assets[asset],
      quotes,
      prices,
      states: statesOf(prices, quotes, note),
      statesSplits: hasSplits || (vendor?.restates === true && quotes.pre_close !== undefined),
      inClose: included.length > 0 ? laterSplits(days.length, included) : undefined,
      inVolume:
        hasAdjustedVolume.get(layouts[asset]) && splits[asset].length > 0
          ? laterSplits(days.length, splits[asset], isPrice(beyond) && distance(beyond) > TELLING ? beyond : 1)
          : undefined,
      showsQuoted:
        closeIsRaw ||
        hasSplits ||
        vendor?.close === "raw" ||
        (quotes.unadjusted_close ?? quotes.applied_factor ?? (quotes.amount && quotes.volume)) !== undefined,
    };
  });
}

/** Money traded on a row, in a way that no later split changes. NaN where it is unknown or nothing. */
export function moneyAt({ quotes, prices, inVolume }: Stock, at: number): number {
  const { amount, volume, close = prices } = quotes;
  if (amount && amount[at] > 0) return amount[at];
  return volume && volume[at] > 0 ? (close[at] * volume[at]) / (inVolume ? inVolume[at] : 1) : NaN;
}

/** A row's price as it was quoted, as far as the table shows. */
export function quotedAt({ quotes, prices, inClose }: Stock, at: number): number {
  const { close = prices, unadjusted_close: unadjusted, applied_factor: applied, amount, volume } = quotes;
  if (unadjusted && unadjusted[at] > 0) return unadjusted[at];
  if (applied && applied[at] > 0) return close[at] / applied[at];
  // The day's mean price, where it is too far from the close for that to be raw.
  const mean = amount && volume ? amount[at] / volume[at] : NaN;
  return isPrice(mean) && distance(mean / close[at]) > 0.12 ? mean : close[at] * (inClose?.[at] ?? 1);
}
