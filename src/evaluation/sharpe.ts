// A series here has one return a date, each spanning `horizon` periods, so neighbours overlap when that is above 1.
import type { Numbers } from "../numeric/arrays.ts";
import { mean, neweyWestError, shape, standardDeviation } from "../numeric/moments.ts";
import { normalCdf, normalQuantile } from "../numeric/normal.ts";

const EULER_GAMMA = 0.577_215_664_901_532_9;
/** Standard errors on each side of a 95% interval. */
export const INTERVAL_WIDTH = normalQuantile(0.975);

/** Mean over standard deviation, for one span. */
export function spanSharpe(series: readonly number[]): number {
  const spread = standardDeviation(series);
  // Variation this small is rounding, and a ratio to it would mean nothing.
  return spread > 1e-14 ? mean(series) / spread : NaN;
}

/** How many neighbouring returns are taken to depend on each other. */
export function blockLength(length: number, horizon: number): number {
  return Math.max(Math.round(Math.cbrt(length)), 3 * horizon - 2);
}

/**
 * The Newey-West error of the mean. With returns of h periods and blocks of b, Bartlett's weights miss (h^2 - 1) / (3 h b) of the
 * variance that overlap causes, and that is restored.
 */
export function meanError(series: Numbers, horizon: number): number {
  const block = blockLength(series.length, horizon);
  return neweyWestError(series, block - 1) / Math.sqrt(1 - (horizon ** 2 - 1) / (3 * horizon * block));
}

/**
 * The probability that the true Sharpe ratio for one span is above `bar` (PSR), from the observed one S of n returns:
 *
 *     normalCdf((S - bar) sqrt((n - 1) / (1 - skewness S + (kurtosis - 1) S^2 / 4)))
 *
 * Against `selectionBar` it is Bailey and López de Prado's deflated Sharpe ratio (DSR), as skfolio's `deflated_sharpe_ratio` has it.
 */
export function probabilisticSharpe(series: readonly number[], bar: number, horizon: number): number {
  const sharpe = spanSharpe(series);
  const { skewness, kurtosis } = shape(series);
  const variance = 1 - skewness * sharpe + ((kurtosis - 1) / 4) * sharpe ** 2;
  return normalCdf((sharpe - bar) * Math.sqrt((series.length / horizon - 1) / variance));
}

/** The expected maximum of this many independent standard normal draws, by the approximation of skfolio's `expected_max_sharpe_ratio`. */
export function expectedMaximum(trials: number): number {
  if (trials <= 1) return 0;
  return (1 - EULER_GAMMA) * normalQuantile(1 - 1 / trials) + EULER_GAMMA * normalQuantile(1 - 1 / (trials * Math.E));
}

/** The Sharpe ratio for one span that the best of the trials would show by luck. */
export function selectionBar(trials: readonly (readonly number[])[], earlierTrials: number, horizon: number): number {
  const observed = standardDeviation(trials.map(spanSharpe)) || 0;
  // Nothing shows how earlier trials varied, so they are given at least the sampling error.
  const spread = Math.max(observed, earlierTrials > 0 ? Math.sqrt(horizon / trials[0].length) : 0);
  return spread * expectedMaximum(trials.length + earlierTrials);
}
