import type { Numbers } from "../../numeric/arrays.ts";
import { discount, discountedGain, gainsOf, ndcg } from "../../numeric/ranking-metrics.ts";
import type { Objective, Problem } from "./objective.ts";
import { pairObjective } from "./pairs.ts";

/** Pairs weighted by how much swapping them would change NDCG. */
function swapObjective(problem: Problem, usualTruncation: number, curvature: number): Objective {
  const { gain, randomPairs } = problem.settings;
  const truncation = randomPairs > 0 ? Infinity : problem.settings.truncation || usualTruncation;
  function normalisedGains(grades: Numbers): Float64Array {
    const gains = gainsOf(grades, gain);
    const ideal = discountedGain(gains, gains, truncation);
    return gains.map((value) => (ideal > 0 ? value / ideal : 0));
  }
  return pairObjective(problem, {
    gains: normalisedGains,
    discount,
    truncation,
    curvature,
    loss: (scores, grades) => -ndcg(scores, grades, { k: truncation, gain }),
  });
}

/** LightGBM's `lambdarank`. */
export function lambdarank(problem: Problem): Objective {
  return swapObjective(problem, 30, problem.settings.sigmoid ** 2);
}

/** XGBoost's `rank:ndcg`, which doubles the hessian. */
export function rankNdcg(problem: Problem): Objective {
  return swapObjective(problem, 32, 2 * problem.settings.sigmoid ** 2);
}
