import { largestGroup } from "../../numeric/arrays.ts";
import { exponentials, groupObjective } from "./by-group.ts";
import type { Objective, Problem } from "./objective.ts";

/** ListNet: the cross-entropy from the softmax of the labels to the softmax of the scores. */
export function listnet(problem: Problem): Objective {
  const weights = new Float64Array(largestGroup(problem.offsets));
  return groupObjective(problem, ({ scores, labels, gradients, hessians }) => {
    const targets = new Float64Array(labels.length);
    const targetTotal = exponentials(labels, targets);
    return () => {
      const total = exponentials(scores, weights);
      for (let row = 0; row < scores.length; row++) {
        const chance = weights[row] / total;
        gradients[row] = chance - targets[row] / targetTotal;
        hessians[row] = chance * (1 - chance);
      }
    };
  });
}
