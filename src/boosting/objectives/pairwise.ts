import { averageRanks } from "../../numeric/ranks.ts";
import { rankCorrelationLoss } from "./by-group.ts";
import type { Objective, Problem } from "./objective.ts";
import { pairObjective } from "./pairs.ts";

/** XGBoost's `rank:pairwise`: every pair of different labels weighs the same. */
export function pairwise(problem: Problem): Objective {
  return pairObjective(problem, {
    gains: averageRanks,
    truncation: problem.settings.truncation || 32,
    curvature: 2 * problem.settings.sigmoid ** 2,
    loss: rankCorrelationLoss,
  });
}
