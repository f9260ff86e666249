import { clamp, masked, type Numbers, range, rowsWhere, sharedArray, tabulate } from "../numeric/arrays.ts";
import { median, quantiles } from "../numeric/ranks.ts";
import { ofStocks, toAssets } from "../panel/by-asset.ts";
import { during } from "../panel/links.ts";
import type { PanelIndex } from "../panel/panel.ts";
import type { NumberColumn } from "../table/column.ts";
import { quarterOf } from "../table/days.ts";
import { lookUp } from "../table/frame.ts";
import { principalLoadings, STATISTICAL_FACTORS } from "./loadings.ts";
import { countSectors } from "./neutralise.ts";

const VOLATILITY_HALF_LIFE_YEARS = 0.5;
const BETA_HALF_LIFE_YEARS = 1.5;
/** How widely true betas spread around 1. */
const BETA_SPREAD = 0.4;
/** A new stock is taken to be typical, with the weight of this many returns. */
const PRIOR_RETURNS = 4;
/** Yearly volatilities, before any return is known. */
const USUAL = { stock: 0.3, market: 0.16, sector: 0.06 };
/** Statistical factors come from this many dates, or years if that is more, and are found anew each quarter. */
const WINDOW = { least: 24, dates: 156, years: 1.5 };
/** Surprises are kept as whole numbers, this many to a standard deviation, which keeps a saved strategy small. */
const SURPRISE_UNIT = 8;

/** Forward returns, and the calendar that they lie on. */
export interface ReturnHistory extends PanelIndex {
  /** The simple return after each row's date; NaN where it is not to be learnt from. */
  readonly returns: Float64Array;
  /** For each period, the mean of its eligible stocks' returns. */
  readonly marketReturns: Float64Array;
  readonly eligible: Uint8Array;
  /** A code from 0 for each row. */
  readonly sector: Int32Array;
  /** Periods that a return spans. */
  readonly horizon: number;
  readonly periodsPerYear: number;
}

/** All that the estimates have learnt. Arrays have a value for each asset; sums fade exponentially. */
export interface RiskMemory {
  readonly count: Float64Array;
  readonly squares: Float64Array;
  /** Of returns net of the market. */
  readonly ownSquares: Float64Array;
  readonly marketSquares: Float64Array;
  readonly products: Float64Array;
  /** The latest estimates. */
  readonly beta: Float64Array;
  readonly risk: Float64Array;
  readonly surprises: Float64Array[];
  loadings: Float64Array[];
  /** When the loadings were found, in quarters since 1970. */
  quarter: number;
  readonly factors: { count: number; marketSquares: number; sectorSquares: number };
}

/** From returns that had ended by each row's date. Volatilities are over one return's span. */
export interface Estimates {
  readonly volatility: Float64Array;
  readonly beta: Float64Array;
  /** The volatility that the market does not explain. */
  readonly risk: Float64Array;
  /** For each statistical factor, each row's correlation with it. */
  readonly correlations: readonly NumberColumn[];
  /** One for each period. */
  readonly marketVariance: Float64Array;
  readonly sectorVariance: Float64Array;
  /** As it stood before the period `saveAt`. */
  readonly memory: RiskMemory;
}

export function emptyMemory(assets: number): RiskMemory {
  const [count, squares, ownSquares, marketSquares, products, beta, risk] = range(0, 7).map(
    () => new Float64Array(assets),
  );
  const factors = { count: 0, marketSquares: 0, sectorSquares: 0 };
  return {
    count,
    squares,
    ownSquares,
    marketSquares,
    products,
    beta,
    risk,
    surprises: [],
    loadings: [],
    quarter: -1e6,
    factors,
  };
}

/** The variance of sectors' mean returns, less what their stocks' own moves would give by chance. */
function sectorSquares(own: Float64Array, sector: Int32Array): number {
  const sums = new Float64Array(3 * countSectors(sector));
  for (let stock = 0; stock < own.length; stock++) {
    if (Number.isNaN(own[stock])) continue;
    sums[3 * sector[stock]]++;
    sums[3 * sector[stock] + 1] += own[stock];
    sums[3 * sector[stock] + 2] += own[stock] ** 2;
  }
  let products = 0;
  let pairs = 0;
  for (let at = 0; at < sums.length; at += 3) {
    products += sums[at + 1] ** 2 - sums[at + 2];
    pairs += sums[at] * (sums[at] - 1);
  }
  return products / pairs || 0;
}

function learn(memory: RiskMemory, history: ReturnHistory, period: number, keepsSurprises: boolean): void {
  const { offsets, periodsPerYear } = history;
  const { count, squares, ownSquares, marketSquares, products, factors } = memory;
  const fast = 0.5 ** (1 / Math.max(6, VOLATILITY_HALF_LIFE_YEARS * periodsPerYear));
  const slow = 0.5 ** (1 / Math.max(18, BETA_HALF_LIFE_YEARS * periodsPerYear));
  const assets = during(history.assetOfRow, offsets, period);
  const returns = during(history.returns, offsets, period);
  const market = history.marketReturns[period];
  if (Number.isNaN(market)) return;
  const own = new Float64Array(assets.length).fill(NaN);
  const surprises = new Float64Array(keepsSurprises ? count.length : 0);
  for (let stock = 0; stock < assets.length; stock++) {
    if (Number.isNaN(returns[stock])) continue;
    const asset = assets[stock];
    const residual = returns[stock] - (memory.risk[asset] > 0 ? memory.beta[asset] : 1) * market;
    count[asset] = fast * count[asset] + 1;
    squares[asset] = fast * squares[asset] + returns[stock] ** 2;
    ownSquares[asset] = fast * ownSquares[asset] + residual ** 2;
    marketSquares[asset] = slow * marketSquares[asset] + market * market;
    products[asset] = slow * products[asset] + market * returns[stock];
    if (history.eligible[offsets[period] + stock]) own[stock] = residual;
    if (keepsSurprises) surprises[asset] = Math.round(SURPRISE_UNIT * clamp(residual / memory.risk[asset], -4, 4)) || 0;
  }
  factors.count = fast * factors.count + 1;
  factors.marketSquares = fast * factors.marketSquares + market * market;
  factors.sectorSquares = fast * factors.sectorSquares + sectorSquares(own, during(history.sector, offsets, period));
  const longest = Math.max(WINDOW.dates, WINDOW.years * periodsPerYear);
  if (keepsSurprises && memory.surprises.push(surprises) > longest) memory.surprises.shift();
}

function refreshLoadings(memory: RiskMemory, history: ReturnHistory, period: number): void {
  const { offsets, assetOfRow, horizon } = history;
  const { surprises } = memory;
  const quarter = quarterOf(history.dates[period]);
  // Returns that overlap repeat each other, and would make noise look like factors.
  const window = surprises.filter((_, at) => (surprises.length - 1 - at) % horizon === 0);
  if (quarter === memory.quarter || window.length < WINDOW.least) return;
  const rows = rowsWhere(offsets[period], offsets[period + 1], (row) => history.eligible[row] === 1);
  const assets = lookUp(rows, assetOfRow);
  if (assets.length < 2) return;
  const loadings = principalLoadings({
    dates: window.length,
    stocks: assets.length,
    sector: lookUp(rows, history.sector),
    read(stock, target) {
      for (let date = 0; date < window.length; date++) target[date] = window[date][assets[stock]];
    },
  });
  memory.loadings = loadings.map((column) => toAssets(column, assets, memory.count.length));
  memory.quarter = quarter;
}

export interface EstimateSettings {
  /** What was known before the period `from`. It is changed in place. */
  readonly memory: RiskMemory;
  readonly from: number;
  readonly saveAt: number;
  /** Find statistical factors in these returns. */
  readonly findsFactors: boolean;
}

/**
 * Exponentially weighted volatilities and betas, and statistical factors. With r a stock's return, m the market's, and sums that fade,
 *
 *     variance = (sum(r^2) + PRIOR_RETURNS x the median stock's variance) / (sum(1) + PRIOR_RETURNS)
 *     beta = (sum(r m) + k) / (sum(m^2) + k),   with k = horizon x risk^2 / BETA_SPREAD^2
 *
 * which is the posterior mean of a beta that is normal around 1. Risk is the same as volatility, of r - beta m.
 */
export function estimateRisk(
  history: ReturnHistory,
  { memory, from, saveAt, findsFactors }: EstimateSettings,
): Estimates {
  const { offsets, dates, horizon, periodsPerYear } = history;
  const { count, factors } = memory;
  const rows = history.returns.length;
  const [volatility, beta, risk] = range(0, 3).map(() => sharedArray(Float64Array, rows));
  const correlations = range(0, findsFactors ? STATISTICAL_FACTORS : 0).map(() => sharedArray(Float32Array, rows));
  const marketVariance = new Float64Array(dates.length);
  const sectorVariance = new Float64Array(dates.length);
  const usual = (yearly: number): number => (yearly ** 2 * horizon) / periodsPerYear;
  const shrunk = (total: number, weight: number, prior: number): number =>
    (total + PRIOR_RETURNS * prior) / (weight + PRIOR_RETURNS);
  let saved = memory;

  for (let period = 0; period < dates.length; period++) {
    if (period === saveAt) saved = structuredClone(memory);
    if (period >= Math.max(horizon, from)) learn(memory, history, period - horizon, findsFactors);
    if (period >= from && findsFactors) refreshLoadings(memory, history, period);
    const assets = during(history.assetOfRow, offsets, period);
    const eligible = during(history.eligible, offsets, period);
    const first = offsets[period];
    for (const [sums, target] of [
      [memory.squares, volatility],
      [memory.ownSquares, risk],
    ]) {
      const own = tabulate(assets.length, (stock) =>
        eligible[stock] ? sums[assets[stock]] / count[assets[stock]] : NaN,
      );
      const typical = median(own) || usual(USUAL.stock);
      for (let stock = 0; stock < assets.length; stock++) {
        target[first + stock] = Math.sqrt(shrunk(sums[assets[stock]], count[assets[stock]], typical));
      }
    }
    for (let stock = 0, row = first; stock < assets.length; stock++, row++) {
      const asset = assets[stock];
      const prior = (horizon * risk[row] ** 2) / BETA_SPREAD ** 2;
      beta[row] = (memory.products[asset] + prior) / (memory.marketSquares[asset] + prior);
      if (period < from) continue;
      memory.beta[asset] = beta[row];
      memory.risk[asset] = risk[row];
    }
    if (findsFactors) {
      memory.loadings.forEach((column, factor) => correlations[factor].set(ofStocks(column, assets), first));
    }
    marketVariance[period] = shrunk(factors.marketSquares, factors.count, usual(USUAL.market));
    sectorVariance[period] = shrunk(Math.max(0, factors.sectorSquares), factors.count, usual(USUAL.sector));
  }
  return { volatility, beta, risk, correlations, marketVariance, sectorVariance, memory: saved };
}

/** Sharpens one date's risk with a volatility column of any unit, and lifts the calmest tenth, which may be stale. */
export function refineRisk(risk: Float64Array, eligible: Uint8Array, given: Numbers | undefined): void {
  if (given) {
    const [least, middle] = quantiles(masked(given, eligible), [0, 0.5]);
    const scale = median(masked(risk, eligible)) / middle;
    // A column with negative values is a rank or a score, not a volatility that can be scaled.
    for (let stock = 0; stock < risk.length && least >= 0 && middle > 0; stock++) {
      if (given[stock] > 0 && given[stock] < Infinity) risk[stock] = Math.sqrt(risk[stock] * given[stock] * scale);
    }
  }
  const [floor] = quantiles(masked(risk, eligible), [0.1]);
  for (let stock = 0; stock < risk.length; stock++) if (risk[stock] < floor) risk[stock] = floor;
}
