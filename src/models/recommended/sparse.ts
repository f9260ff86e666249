// A spike-and-slab regression, solved term by term. Each coefficient is its posterior mean when most terms do nothing.
// How many of each kind do something, and how much, is estimated along the way, so there is nothing to tune. The posterior is
// approximated as independent between terms, as in R's varbvs package.
import { TermKind } from "../../kernels/assembly/layout.ts";
import { dot, range } from "../../numeric/arrays.ts";
import { mean, sum } from "../../numeric/moments.ts";
import type { Linear } from "../fitted.ts";
import { kindOfTerm } from "../terms.ts";
import { type Candidate, type Evidence, weigh } from "./evidence.ts";
import type { TermMoments } from "./moments.ts";
import type { Target } from "./target.ts";

/** The strongest this many steps, and as many products, join the linear terms. */
const SHORTLIST = 30;
/** One is dropped at the end if its scores spread less than this share of the model's. */
const LEAST_PART = 0.03;
const SWEEPS = 60;
/** Small steps let terms that resemble each other share the credit. */
const STEP_SIZE = 0.3;
/** Before the data speak, this many terms of each kind are taken to matter, out of four more than were tried. */
const PRIOR_FINDS = [2, 1, 1];
const KINDS = [TermKind.linear, TermKind.step, TermKind.product];

/** A fit whose scores have a mean of 0. */
export interface SparseFit {
  readonly model: Linear;
  /** The standard deviation of its scores. */
  readonly spread: number;
}

/** A fit to each choice of the target's blocks. */
export function fitSparse(
  candidates: readonly Candidate[],
  target: Target,
  choices: readonly (readonly number[])[],
  moments: TermMoments,
): SparseFit[] {
  const shortlists = choices.map((blocks) => {
    const counts = KINDS.map(() => 0);
    return weigh(candidates, target, blocks).filter(
      ({ term }) => kindOfTerm(term) === TermKind.linear || counts[kindOfTerm(term)]++ < SHORTLIST,
    );
  });
  moments.measure(shortlists.flat().map(({ term }) => term));
  const tried = KINDS.map((kind) => candidates.filter(({ term }) => kindOfTerm(term) === kind).length);
  // No term is surer than it would be if every row were independent.
  const leastNoise = dot(target.values, target.values) / target.values.length ** 2;
  return shortlists.map((evidence) => {
    const { means, covariance } = moments.of(evidence.map(({ term }) => term));
    const coefficients = posteriorMeans(evidence, covariance, tried, leastNoise);
    const explained = covariance.map((row) => dot(coefficients, row));
    const spread = Math.sqrt(Math.max(0, dot(coefficients, explained)));
    const kept = range(0, evidence.length).filter(
      (at) =>
        kindOfTerm(evidence[at].term) === TermKind.linear ||
        Math.abs(coefficients[at]) * Math.sqrt(covariance[at][at]) > LEAST_PART * spread,
    );
    const terms = kept.map((at) => ({ ...evidence[at].term, coefficient: coefficients[at] }));
    return {
      model: { kind: "linear", intercept: 0 - sum(kept.map((at) => coefficients[at] * means[at])), terms },
      spread,
    };
  });
}

/**
 * A term's posterior: the chance that it matters, and its mean effect and mean squared effect if it does. Its true effect is 0,
 * or with the prior `chance` normal with the variance `slab`. `effect` measures it with an error of the variance `noise`.
 */
function posterior(
  effect: number,
  noise: number,
  slab: number,
  chance: number,
): { included: number; size: number; square: number } {
  const kept = slab / (slab + noise);
  const oddsAgainst =
    ((1 - chance) / chance) * Math.sqrt(1 + slab / noise) * Math.exp(-(kept * effect ** 2) / (2 * noise));
  return { included: 1 / (1 + oddsAgainst), size: kept * effect, square: (kept * effect) ** 2 + kept * noise };
}

/** Coordinate ascent on the coefficients, the chance of each kind of term and the slab's variance. `tried` counts each kind. */
function posteriorMeans(
  evidence: readonly Evidence[],
  covariance: readonly Float64Array[],
  tried: readonly number[],
  leastNoise: number,
): Float64Array {
  const coefficients = new Float64Array(evidence.length);
  const kinds = Int32Array.from(evidence, ({ term }) => kindOfTerm(term));
  const moments = Float64Array.from(evidence, ({ moment }) => moment);
  const noises = Float64Array.from(evidence, ({ variance }, at) =>
    covariance[at][at] > 1e-9 ? Math.max(variance / covariance[at][at], leastNoise) : NaN,
  );
  const priorSlab = 4 * mean(noises);
  const found = Float64Array.of(tried[TermKind.linear] / 2, 0, 0);
  const sweep = (slab: number): number => {
    const chances = found.map((count, kind) => (count + PRIOR_FINDS[kind]) / (tried[kind] + 4));
    let squares = 0;
    found.fill(0);
    for (let at = 0; at < coefficients.length; at++) {
      if (Number.isNaN(noises[at])) continue;
      const deviation = Math.sqrt(covariance[at][at]);
      const effect = (moments[at] - dot(coefficients, covariance[at])) / deviation + deviation * coefficients[at];
      const { included, size, square } = posterior(effect, noises[at], slab, chances[kinds[at]]);
      coefficients[at] += STEP_SIZE * ((included * size) / deviation - coefficients[at]);
      found[kinds[at]] += included;
      squares += included * square;
    }
    return (squares + priorSlab) / (sum(found) + 1);
  };
  for (let done = 0, slab = priorSlab; done < SWEEPS && priorSlab > 0; done++) slab = sweep(slab);
  return coefficients;
}
