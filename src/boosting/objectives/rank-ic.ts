import { averageRanks } from "../../numeric/ranks.ts";
import { rankCorrelationLoss } from "./by-group.ts";
import type { Objective, Problem } from "./objective.ts";
import { pairObjective } from "./pairs.ts";

/**
 * Every pair, weighted by how much swapping it would change the rank correlation:
 * 12 x |difference in predicted rank| x |difference in true rank| / (n^3 - n).
 */
export function rankIc(problem: Problem): Objective {
  return pairObjective(problem, {
    gains: (labels) =>
      averageRanks(labels).map((rank) => (12 * rank) / Math.max(1, labels.length ** 3 - labels.length)),
    discount: (position) => -position,
    truncation: Infinity,
    curvature: problem.settings.sigmoid ** 2,
    loss: rankCorrelationLoss,
  });
}
