import { largestGroup } from "../../numeric/arrays.ts";
import { ascendingOrder } from "../../numeric/ranks.ts";
import { exponentials, groupObjective } from "./by-group.ts";
import type { Objective, Problem } from "./objective.ts";

/**
 * ListMLE: minus the log likelihood of drawing the rows best first, each with chance exp(score) among those left.
 * Rows with equal labels are drawn from the same pool, so their order in the input does not matter.
 */
export function listmle(problem: Problem): Objective {
  const weights = new Float64Array(largestGroup(problem.offsets));
  const pools = new Float64Array(weights.length);
  return groupObjective(problem, ({ scores, labels, gradients, hessians }) => {
    const order = ascendingOrder(labels);
    return () => {
      exponentials(scores, weights);
      for (let place = 0, pool = 0; place < order.length; place++) pools[place] = pool += weights[order[place]];
      let inverses = 0;
      let squares = 0;
      for (let end = order.length, start = end - 1; end > 0; end = start--) {
        while (start > 0 && labels[order[start - 1]] === labels[order[start]]) start--;
        const inverse = 1 / pools[end - 1];
        inverses += (end - start) * inverse;
        squares += (end - start) * inverse * inverse;
        for (let place = start; place < end; place++) {
          const weight = weights[order[place]];
          gradients[order[place]] = weight * inverses - 1;
          hessians[order[place]] = Math.max(0, weight * (inverses - weight * squares));
        }
      }
    };
  });
}
