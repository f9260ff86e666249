// The built-in features, by family. docs/features.md explains each family. Their windows need values on over half of their
// days, unless a last argument says how many.
import { range } from "../numeric/arrays.ts";
import { TRADING_COLUMNS } from "../panel/trading-columns.ts";

/** The same formula for several windows. `#` in the name stands for the window. */
function each(name: string, windows: readonly number[], formula: (days: number) => string): Record<string, string> {
  return Object.fromEntries(windows.map((days) => [name.replace("#", String(days)), formula(days)]));
}

/** The sum of a mean over the days that lay ahead of this one in each of some earlier cycles. */
function seasonal(series: string, days: number, cycle: number, cycles: number): string {
  const terms = range(1, cycles + 1).map((back) => `Ref(Mean(${series}, ${days}), ${back * cycle - days})`);
  return terms.map((term, at) => (at === 0 ? term : `Fill(${term}, 0)`)).join(" + ");
}

function macd(fast: number, slow: number): string {
  const average = (days: number): string => `_decay($price - Ref($price, 0), 1 - 1 / ${days}) / ${days}`;
  const signal = `(${average(fast)} - ${average(slow)}) / If(Std($price, 63) > 1e-4 * $price, Std($price, 63), NaN)`;
  return `${signal} / Std(${signal}, 252, 21)`;
}

/** Series that formulas can use like fields. */
export const DERIVED_FIELDS: Readonly<Record<string, string>> = {
  $residual: "$return - Ref(Clip(Fill(Beta($return, $market, 252, 60), 1), -1, 3), 1) * $market",
  $surprise: "Clip($residual / Ref(Std($residual, 63), 1), -5, 5)",
  $activity: "Log($amount) - Ref(Mean(Log($amount), 63), 1)",
  $range: "If($high >= $low, 2 * ($high - $low) / ($high + $low), NaN)",
  $position: "If($high > $low, Clip((2 * $close - $high - $low) / ($high - $low), -1, 1), NaN)",
  $intraday: "Clip($close / $open - 1, -0.3, 0.3)",
  $overnight: "$return - $intraday",
};

const OWN_RISK = "Std($residual, 63)";
const BUSY = "($activity > 0.5)";

export const FAMILIES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  reversal: {
    ret_1d: "$return",
    ...each("ret_#d", [5, 21], (days) => `$price / Ref($price, ${days}) - 1`),
    residual_1d: "$surprise",
    ...each("residual_#d", [5, 10, 21], (days) => `Mean($surprise, ${days})`),
    ...each("over_sector_#d", [5, 21], (days) => `Mean($surprise, ${days}) - SectorMean(Mean($surprise, ${days}))`),
    long_reversal: "Ref($price, 252) / Ref($price, 756) - 1",
    autocorrelation_126d: "Corr($surprise, Ref($surprise, 1), 126)",
  },
  momentum: {
    mom_63d: "$price / Ref($price, 63) - 1",
    ...each("mom_#_21d", [126, 252], (days) => `Ref($price, 21) / Ref($price, ${days}) - 1`),
    ...each(
      "mom_scaled_#d",
      [63, 126, 252],
      (days) => `Log($price / Ref($price, ${days})) / (Std($return, 63) * Sqrt(${days}))`,
    ),
    residual_63d: "Mean($surprise, 63)",
    ...each("residual_#_21d", [126, 252], (days) => `Ref(Mean($surprise, ${days - 21}), 21)`),
    up_days_252_21d: "Ref(Mean(Sign($surprise), 231), 21)",
  },
  trend: {
    macd_8_24: macd(8, 24),
    macd_16_48: macd(16, 48),
    macd_32_96: macd(32, 96),
    high_52w: "$price / Max($price, 252, 1) - 1",
    low_52w: "$price / Min($price, 252, 1) - 1",
    from_high_63d: `($price / Max($price, 63) - 1) / ${OWN_RISK}`,
    from_low_63d: `($price / Min($price, 63) - 1) / ${OWN_RISK}`,
  },
  seasonality: {
    season_month: seasonal("$surprise", 21, 252, 5),
    season_quarter: seasonal("$surprise", 10, 63, 4),
    season_activity_quarter: seasonal("$activity", 10, 63, 4),
    season_activity_year: seasonal("$activity", 10, 252, 2),
  },
  risk: {
    ...each("vol_#d", [21, 63], (days) => `Std($return, ${days})`),
    idio_vol_63d:
      "Sqrt(Greater(Var($return, 63) * (1 - Corr($return, $market, 63) ** 2) * (1 - 1 / Count($return, 63)), 0))",
    ...each("idio_vol_#d", [21, 252], (days) => `Std($residual, ${days})`),
    vol_21_252d: "Std($residual, 21) / Std($residual, 252)",
    beta_252d: "Beta($return, $market, 252, 60)",
    ...each("market_corr_#d", [63, 252], (days) => `Corr($return, $market, ${days})`),
    market_lag_252d: "Corr($return, Ref($market, 1), 252)",
    max_ret_21d: "Max($return, 21, 1)",
    min_ret_21d: "Min($return, 21, 1)",
    skew_63d: "If(Count($return, 63) > 31, _skew($return, 63), NaN)",
    residual_skew_252d: "Mean($surprise * $surprise * $surprise, 252)",
    downside_share_63d: "Mean(Less($residual, 0) ** 2, 63) / Mean($residual ** 2, 63)",
  },
  volume: {
    volume_5_63d: "Log(Mean($amount, 5) / Mean($amount, 63))",
    volume_21_252d: "Log(Mean($amount, 21) / Mean($amount, 252))",
    volume_63_252d: "Mean(Log($amount), 63) - Mean(Log($amount), 252)",
    activity_1d: "$activity",
    activity_21d: "Mean($activity, 21)",
    ...each("volume_spread_#d", [21, 63], (days) => `Std(Log($amount), ${days})`),
  },
  liquidity: {
    log_value_63d: "Log(Mean($value, 63))",
    log_amihud_63d: "Log(Mean(Abs($return) / $value, 63))",
  },
  "busy and quiet days": {
    ...each("busy_#d", [21, 63, 252], (days) => `Mean($surprise * ${BUSY}, ${days})`),
    ...each("quiet_#d", [5, 21, 63], (days) => `Mean($surprise, ${days}) - Mean($surprise * ${BUSY}, ${days})`),
  },
  "price with volume": {
    ...each("price_volume_#d", [10, 21, 63], (days) => `Corr($close, Log($amount), ${days})`),
    ...each("return_volume_#d", [21, 63], (days) => `Corr($return, $activity, ${days})`),
    move_volume_63d: "Corr(Abs($return), $activity, 63)",
    ...each(
      "over_cost_#d",
      [5, 21, 63, 252],
      (days) => `($price * Sum($amount / $close, ${days}) / Sum($amount, ${days}) - 1) / ${OWN_RISK}`,
    ),
  },
  overnight: {
    ...each("intraday_#d", [5, 21, 252], (days) => `Mean($intraday, ${days})`),
    ...each("overnight_#d", [5, 21, 252], (days) => `Mean($overnight, ${days})`),
    overnight_size_21d: `Mean(Abs($overnight), 21) / ${OWN_RISK}`,
  },
  range: {
    range_21d: "Mean($range, 21)",
    range_5_63d: "Mean($range, 5) / Mean($range, 63)",
    range_over_vol_63d: `Mean($range, 63) / ${OWN_RISK}`,
    range_spread_21d: "Std($range, 21) / Mean($range, 21)",
    close_position_1d: "$position",
    ...each("close_position_#d", [5, 21, 126], (days) => `Mean($position, ${days})`),
    upper_shadow_21d: "Mean($high / $close - 1, 21) / Mean($range, 21)",
    narrow_days_160d: "Mean($residual * ($range < Mean($range, 63)), 160)",
    wide_days_21d: "Mean($residual * ($range >= Mean($range, 63)), 21)",
  },
  peers: {
    peers_1d: "PeerMean($surprise)",
    ...each("peers_#d", [5, 21, 126, 252], (days) => `PeerMean(Mean($surprise, ${days}))`),
    ...each("over_peers_#d", [5, 21], (days) => `Mean($surprise, ${days}) - PeerMean(Mean($surprise, ${days}))`),
  },
};

export const BUILT_IN_FEATURES: Readonly<Record<string, string>> = Object.assign({}, ...Object.values(FAMILIES));

/** A feature's family. One that is not built in is a family of its own. */
export function familyOf(feature: string): string {
  return Object.keys(FAMILIES).find((family) => Object.hasOwn(FAMILIES[family], feature)) ?? feature;
}

// Bid and ask make a close stray from the day's midpoint and come back, so the product of the two steps is the square of half
// the spread: Abdi and Ranaldo's estimator (2017), `AR` in R's bidask package. On liquid stocks noise alone gives about 15 basis
// points, which is taken out.
const FROM_RANGES = "Mean(Ref($lean, 1) * ($lean - Log(1 + $return)), 252) - 0.0015 ** 2";
// With closes alone the same bounce shows as a negative autocovariance (Roll's estimator), counted beyond two standard errors.
const BOUNCE = "0 - $return * Ref($return, 1)";
const FROM_CLOSES = `Mean(${BOUNCE}, 252) - 2 * Std(${BOUNCE}, 252) / Sqrt(Count(${BOUNCE}, 252))`;
const LEAST_HALF_SPREAD = { withRanges: 0.00025, without: 0.0005 };

/** The estimates that trading needs, for prices with and without a high and a low. */
export function liquidityFormulas(hasRanges: boolean): Record<string, string> {
  const fromCloses = `Greater(${FROM_CLOSES}, ${LEAST_HALF_SPREAD.without} ** 2)`;
  return {
    $lean: "If(($close <= 1.005 * $high) & ($close >= 0.995 * $low), Log($close * $close / ($high * $low)) / 2, NaN)",
    $staleness: "Corr($return, Ref($return, 1), 126, 40)",
    [TRADING_COLUMNS.money]: "Med($amount, 63, 1)",
    [TRADING_COLUMNS.volatility]: "Std($return, 63, 10)",
    [TRADING_COLUMNS.spread]: `2 * Sqrt(${hasRanges ? `Fill(Greater(${FROM_RANGES}, ${LEAST_HALF_SPREAD.withRanges} ** 2), ${fromCloses})` : fromCloses})`,
  };
}
