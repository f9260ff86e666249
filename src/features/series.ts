import type { Panel } from "../panel/panel.ts";
import { gather, type Listing, type Market } from "./listings.ts";
import { Moments, times, Totals } from "./rolling.ts";

/** Each day's simple return. NaN unless that day and the one before both have a trade: a gap is not a day's return. */
export function dailyReturns(prices: Float64Array): Float64Array {
  const returns = new Float64Array(prices.length);
  returns[0] = NaN;
  for (let day = 1; day < prices.length; day++) returns[day] = prices[day] / prices[day - 1] - 1;
  return returns;
}

/** Each market day's equal-weighted mean return. */
export function marketReturns({ days, listings }: Market): Float64Array {
  const [sums, counts] = [new Float64Array(days.length), new Float64Array(days.length)];
  for (const { start, prices } of listings) {
    const returns = dailyReturns(prices);
    for (let day = 0; day < returns.length; day++) {
      if (Number.isNaN(returns[day])) continue;
      sums[start + day] += returns[day];
      counts[start + day]++;
    }
  }
  return sums.map((sum, day) => sum / counts[day]);
}

/** What features are made from: one listing's daily series, in which no level reveals a later split. */
export class Series {
  /** The cleaned price relative to the first, carried over days without a trade. */
  readonly prices: Float64Array;
  readonly returns: Float64Array;
  /** The market's return, on the days when the stock has one. */
  readonly market: Float64Array;
  /** Money traded, where the table gives it in a way that no later adjustment changes. */
  readonly value: Float64Array;
  /** Money traded, up to a constant factor. */
  readonly activity: Float64Array;
  /** The day's high less its low, over their midpoint. */
  readonly range: Float64Array;
  readonly ofPrices: Moments;
  readonly ofReturns: Moments;
  readonly ofMarket: Moments;
  readonly ofProducts: Totals;
  readonly ofActivity: Totals;

  constructor(listing: Listing, table: Panel, market: Float64Array) {
    const { length } = listing.rows;
    const field = (name: string): Float64Array => {
      const column = table.numbers.get(name);
      return column ? gather(column, listing.rows) : new Float64Array(length).fill(NaN);
    };
    const [close, high, low, volume, value] = ["close", "high", "low", "volume", "amount"].map(field);
    const prices = (this.prices = listing.prices.slice());
    const returns = (this.returns = dailyReturns(prices));
    this.market = market.slice(listing.start, listing.start + length);
    this.value = value;
    this.activity = new Float64Array(length);
    this.range = new Float64Array(length);
    for (let day = 0; day < length; day++) {
      const hasTrade = prices[day] > 0;
      if (!hasTrade) prices[day] = prices[day - 1];
      if (Number.isNaN(returns[day])) this.market[day] = NaN;
      if (listing.hasBothCloses && !(value[day] > 0)) value[day] = close[day] * volume[day];
      if (!(hasTrade && value[day] > 0)) value[day] = NaN;
      const activity = hasTrade && volume[day] > 0 ? (close[day] > 0 ? close[day] : prices[day]) * volume[day] : NaN;
      // One measure for the whole listing, chosen on its first day: a mixed folder has amounts for only some stocks.
      this.activity[day] = value[0] > 0 ? value[day] : activity;
      const isRange = hasTrade && low[day] > 0 && high[day] >= low[day];
      this.range[day] = isRange ? (2 * (high[day] - low[day])) / (high[day] + low[day]) : NaN;
    }
    this.ofPrices = new Moments(prices);
    this.ofReturns = new Moments(returns);
    this.ofMarket = new Moments(this.market);
    this.ofProducts = new Totals(times(returns, this.market));
    this.ofActivity = new Totals(this.activity);
  }
}
