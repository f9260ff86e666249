import { range } from "../../numeric/arrays.ts";
import { rankCorrelation } from "../../numeric/ranking-metrics.ts";
import type { CustomObjective, GroupLoss, Objective, Problem } from "./objective.ts";

export type Group = Parameters<CustomObjective>[0];

export const rankCorrelationLoss: GroupLoss = (scores, labels) => -rankCorrelation(scores, labels);

/** An objective computed group by group in TypeScript. `prepare` runs once a group and returns its work for a round. */
export function groupObjective(problem: Problem, prepare: (group: Group) => () => void): Objective {
  const { offsets } = problem;
  const updates = range(0, offsets.length - 1).map((group) => {
    const [from, to] = [offsets[group], offsets[group + 1]];
    return prepare({
      scores: problem.scores.subarray(from, to),
      labels: problem.labels.subarray(from, to),
      gradients: problem.gradients.subarray(from, to),
      hessians: problem.hessians.subarray(from, to),
    });
  });
  return {
    start: 0,
    unitHessians: false,
    update: () => updates.forEach((update) => update()),
    loss: rankCorrelationLoss,
  };
}

/** Writes exp(value - the greatest value), held above underflow, and returns their sum. */
export function exponentials(values: Float64Array, target: Float64Array): number {
  let greatest = -Infinity;
  for (let row = 0; row < values.length; row++) if (values[row] > greatest) greatest = values[row];
  let total = 0;
  for (let row = 0; row < values.length; row++) total += target[row] = Math.exp(Math.max(values[row] - greatest, -100));
  return total;
}
