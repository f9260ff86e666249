import { type Daily, extreme, Moments, Totals } from "./rolling.ts";
import type { Series } from "./series.ts";

/** A feature that comes with the library. */
export interface BuiltInFeature {
  /** What the prices must offer besides a close. */
  readonly needs?: "activity" | "value" | "range";
  readonly of: (series: Series) => Daily;
}

/** More daily returns than this are enough for a year's figure. */
const ENOUGH_DAYS = 59;

/** The return from `from` days ago to `to` days ago. */
function momentum(from: number, to = 0): BuiltInFeature["of"] {
  return ({ prices }) =>
    (day) =>
      day < from ? NaN : prices[day - to] / prices[day - from] - 1;
}

/** The log return over `days`, in standard deviations of a return over that many days. */
function scaledMomentum(days: number): BuiltInFeature["of"] {
  return ({ prices, ofReturns }) =>
    (day) =>
      day < days ? NaN : Math.log(prices[day] / prices[day - days]) / (ofReturns.deviation(day, 63) * Math.sqrt(days));
}

/** A fast less a slow moving average, over the price's 63-day deviation, and then over its own 252-day deviation. */
function macd(fastDays: number, slowDays: number): BuiltInFeature["of"] {
  return ({ prices, priceSpread, scratch }) => {
    const signal = scratch.take(prices.length);
    for (let day = 0, fast = 1, slow = 1; day < prices.length; day++) {
      fast += (prices[day] - fast) / fastDays;
      slow += (prices[day] - slow) / slowDays;
      signal[day] = (fast - slow) / priceSpread[day];
    }
    const ofSignal = new Moments(signal, scratch);
    return (day) => signal[day] / ofSignal.deviation(day, 252, 20);
  };
}

function fromExtreme(sign: 1 | -1): BuiltInFeature["of"] {
  return ({ prices }) => {
    const limit = extreme(prices, 252, sign);
    return (day) => prices[day] / limit(day) - 1;
  };
}

function covariance({ ofProducts, ofReturns, ofMarket }: Series, day: number, window: number, least: number): number {
  return (
    ofProducts.mean(day, window, least) -
    ofReturns.values.mean(day, window, least) * ofMarket.values.mean(day, window, least)
  );
}

function beta(series: Series): Daily {
  return (day) => covariance(series, day, 252, ENOUGH_DAYS) / series.ofMarket.variance(day, 252, ENOUGH_DAYS);
}

function idiosyncraticVolatility(series: Series): Daily {
  return (day) => {
    const explained = covariance(series, day, 63, 31) ** 2 / series.ofMarket.variance(day, 63);
    const unexplained = series.ofReturns.variance(day, 63) - explained;
    // Below this it is rounding, as when the stock is the whole market.
    return unexplained < 1e-14 ? 0 : Math.sqrt(unexplained);
  };
}

function skewness({ returns, ofReturns, scratch }: Series): Daily {
  const cubes = new Totals(scratch.times(scratch.times(returns, returns), returns), scratch);
  return (day) => {
    const mean = ofReturns.values.mean(day, 63);
    const variance = ofReturns.variance(day, 63);
    return (cubes.mean(day, 63) - mean * (3 * variance + mean * mean)) / (variance * Math.sqrt(variance));
  };
}

function volumeTrend(short: number, long: number): BuiltInFeature["of"] {
  return ({ ofActivity }) =>
    (day) =>
      Math.log(ofActivity.mean(day, short) / ofActivity.mean(day, long));
}

function meanRange({ range, scratch }: Series): Daily {
  const totals = new Totals(range, scratch);
  return (day) => totals.mean(day, 21);
}

function logOfMean(values: Float64Array, { scratch }: Series): Daily {
  const totals = new Totals(values, scratch);
  return (day) => Math.log(totals.mean(day, 63));
}

function illiquidity(series: Series): Daily {
  const { returns, value, scratch } = series;
  const impact = scratch.take(returns.length);
  for (let day = 0; day < impact.length; day++) impact[day] = Math.abs(returns[day]) / value[day];
  return logOfMean(impact, series);
}

/** The built-in features, by column name. docs/prices.md defines each. */
export const BUILT_IN_FEATURES: Readonly<Record<string, BuiltInFeature>> = {
  ret_1d: {
    of:
      ({ returns }) =>
      (day) =>
        returns[day],
  },
  ret_5d: { of: momentum(5) },
  ret_21d: { of: momentum(21) },
  mom_63d: { of: momentum(63) },
  mom_126_21d: { of: momentum(126, 21) },
  mom_252_21d: { of: momentum(252, 21) },
  mom_scaled_63d: { of: scaledMomentum(63) },
  mom_scaled_126d: { of: scaledMomentum(126) },
  mom_scaled_252d: { of: scaledMomentum(252) },
  macd_8_24: { of: macd(8, 24) },
  macd_16_48: { of: macd(16, 48) },
  macd_32_96: { of: macd(32, 96) },
  high_52w: { of: fromExtreme(1) },
  low_52w: { of: fromExtreme(-1) },
  vol_21d: {
    of:
      ({ ofReturns }) =>
      (day) =>
        ofReturns.deviation(day, 21),
  },
  vol_63d: {
    of:
      ({ ofReturns }) =>
      (day) =>
        ofReturns.deviation(day, 63),
  },
  idio_vol_63d: { of: idiosyncraticVolatility },
  beta_252d: { of: beta },
  max_ret_21d: { of: ({ returns }) => extreme(returns, 21, 1) },
  min_ret_21d: { of: ({ returns }) => extreme(returns, 21, -1) },
  skew_63d: { of: skewness },
  range_21d: { needs: "range", of: meanRange },
  volume_5_63d: { needs: "activity", of: volumeTrend(5, 63) },
  volume_21_252d: { needs: "activity", of: volumeTrend(21, 252) },
  log_value_63d: { needs: "value", of: (series) => logOfMean(series.value, series) },
  log_amihud_63d: { needs: "value", of: illiquidity },
};
