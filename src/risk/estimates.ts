import { type Numbers, sharedArray } from "../numeric/arrays.ts";
import { quantiles } from "../numeric/ranks.ts";
import { during } from "../panel/links.ts";
import type { PanelIndex } from "../panel/panel.ts";

const VOLATILITY_HALF_LIFE_YEARS = 0.5;
const BETA_HALF_LIFE_YEARS = 1.5;
/** How widely true betas spread around 1. */
const BETA_SPREAD = 0.4;
/** A new stock is taken to be typical, with the weight of this many returns. */
const PRIOR_RETURNS = 4;
/** Before any return is known. */
const USUAL_ANNUAL_VOLATILITY = 0.3;

/** Forward returns, and the calendar that they lie on. */
export interface ReturnHistory extends PanelIndex {
  /** The simple return after each row's date; NaN where unknown. */
  readonly returns: Float64Array;
  /** For each period, the equal-weighted mean of its known returns. */
  readonly marketReturns: Float64Array;
  /** Periods that a return spans. */
  readonly horizon: number;
  readonly periodsPerYear: number;
}

/** One value a row, from returns that had ended by the row's date. */
export interface Estimates {
  readonly volatility: Float64Array;
  readonly beta: Float64Array;
  /** The volatility that the market does not explain. */
  readonly risk: Float64Array;
}

/** Exponentially weighted volatility, and beta shrunk towards 1 by as much as it is uncertain. */
export function estimateRisk(history: ReturnHistory): Estimates {
  const { offsets, assetOfRow, returns, marketReturns, horizon, periodsPerYear } = history;
  const [volatility, beta, risk] = [0, 1, 2].map(() => sharedArray(Float64Array, returns.length));
  const [count, squares, ownSquares, marketSquares, products] = [0, 1, 2, 3, 4].map(
    () => new Float64Array(history.assets.length),
  );
  const fast = 0.5 ** (1 / Math.max(6, VOLATILITY_HALF_LIFE_YEARS * periodsPerYear));
  const slow = 0.5 ** (1 / Math.max(18, BETA_HALF_LIFE_YEARS * periodsPerYear));
  const usualVariance = (USUAL_ANNUAL_VOLATILITY ** 2 * horizon) / periodsPerYear;

  function learn(period: number): void {
    const market = marketReturns[period];
    for (let row = offsets[period]; row < offsets[period + 1]; row++) {
      if (Number.isNaN(returns[row])) continue;
      const asset = assetOfRow[row];
      count[asset] = fast * count[asset] + 1;
      squares[asset] = fast * squares[asset] + returns[row] ** 2;
      ownSquares[asset] = fast * ownSquares[asset] + (returns[row] - beta[row] * market) ** 2;
      marketSquares[asset] = slow * marketSquares[asset] + market * market;
      products[asset] = slow * products[asset] + market * returns[row];
    }
  }

  function writeVolatility(sums: Float64Array, assets: Int32Array, target: Float64Array): void {
    for (let stock = 0; stock < assets.length; stock++) target[stock] = sums[assets[stock]] / count[assets[stock]];
    const typical = quantiles(target, [0.5])[0] || usualVariance;
    for (let stock = 0; stock < assets.length; stock++) {
      target[stock] = Math.sqrt(
        (sums[assets[stock]] + PRIOR_RETURNS * typical) / (count[assets[stock]] + PRIOR_RETURNS),
      );
    }
  }

  for (let period = 0; period + 1 < offsets.length; period++) {
    if (period >= horizon) learn(period - horizon);
    const assets = during(assetOfRow, offsets, period);
    writeVolatility(squares, assets, during(volatility, offsets, period));
    writeVolatility(ownSquares, assets, during(risk, offsets, period));
    for (let row = offsets[period]; row < offsets[period + 1]; row++) {
      const prior = (horizon * risk[row] ** 2) / BETA_SPREAD ** 2;
      beta[row] = (products[assetOfRow[row]] + prior) / (marketSquares[assetOfRow[row]] + prior);
    }
  }
  return { volatility, beta, risk };
}

/** Sharpens one date's risk with a volatility column of any unit, and lifts the calmest tenth, which may be stale. */
export function refineRisk(risk: Float64Array, given: Numbers | undefined): void {
  if (given) {
    const [least, median] = quantiles(given, [0, 0.5]);
    const scale = quantiles(risk, [0.5])[0] / median;
    // A column with negative values is a rank or a score, not a volatility that can be scaled.
    for (let stock = 0; stock < risk.length && least >= 0 && median > 0; stock++) {
      if (given[stock] > 0 && given[stock] < Infinity) risk[stock] = Math.sqrt(risk[stock] * given[stock] * scale);
    }
  }
  const [floor] = quantiles(risk, [0.1]);
  for (let stock = 0; stock < risk.length; stock++) if (risk[stock] < floor) risk[stock] = floor;
}
