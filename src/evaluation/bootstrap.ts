import { mean } from "../numeric/moments.ts";
import { normalCdf } from "../numeric/normal.ts";
import { randomStream } from "../numeric/random.ts";
import { blockLength, meanError, spanSharpe } from "./sharpe.ts";

const DRAWS = 1999;
/** With fewer independent stretches than this, the test says nothing. */
const LEAST_BLOCKS = 6;

export interface BootstrapSettings {
  readonly earlierTrials: number;
  readonly seed: number;
  /** Widens the error of the mean, for what was estimated in making the series. */
  readonly errorScale?: number;
}

/** The sum of `block` centred returns from each start, wrapping round the end. */
function blockSums(series: readonly number[], block: number): Float64Array {
  const centre = mean(series);
  const sums = new Float64Array(series.length);
  for (let start = 0; start < series.length; start++) {
    for (let step = 0; step < block; step++) sums[start] += series[(start + step) % series.length] - centre;
  }
  return sums;
}

function resampledT(sums: Float64Array, starts: Int32Array): number {
  let total = 0;
  let squares = 0;
  for (let index = 0; index < starts.length; index++) {
    total += sums[starts[index]];
    squares += sums[starts[index]] ** 2;
  }
  return total / Math.sqrt((starts.length * squares - total ** 2) / (starts.length - 1));
}

/**
 * The chance that the best of the trials would reach the chosen one's t statistic if none had a positive mean.
 * Blocks of dates are resampled for all trials together, which keeps both their memory and their likeness.
 * It is White's reality check, studentised, on circular blocks (see `SPA` in the arch package). With p that chance and q one
 * trial's, k earlier trials are taken to be independent: 1 - (1 - p) (1 - q)^k. NaN for a short or a constant series.
 */
export function selectionPValue(
  trials: readonly (readonly number[])[],
  chosen: readonly number[],
  { horizon, earlierTrials, seed, errorScale = 1 }: BootstrapSettings & { horizon: number },
): number {
  const block = blockLength(chosen.length, horizon);
  const starts = new Int32Array(Math.floor(chosen.length / block) || 0);
  if (starts.length < LEAST_BLOCKS || Number.isNaN(spanSharpe(chosen))) return NaN;
  const observed = mean(chosen) / (errorScale * meanError(chosen, horizon));
  const sums = trials.map((series) => blockSums(series, block));
  const random = randomStream(seed, "bootstrap");
  let [anyReached, eachReached] = [0, 0];
  for (let draw = 0; draw < DRAWS; draw++) {
    for (let index = 0; index < starts.length; index++) starts[index] = Math.floor(random() * chosen.length);
    const reached = sums.filter((trial) => resampledT(trial, starts) >= observed).length;
    anyReached += Math.sign(reached);
    eachReached += reached / trials.length;
  }
  const single = Math.max(eachReached / DRAWS, normalCdf(-observed));
  return 1 - (1 - (anyReached + 1) / (DRAWS + 1)) * (1 - single) ** earlierTrials;
}
