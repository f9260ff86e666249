import { largestGroup } from "../../numeric/arrays.ts";
import { ascendingOrder, forEachTie } from "../../numeric/ranks.ts";
import { exponentials, groupObjective } from "./by-group.ts";
import type { Objective, Problem } from "./objective.ts";

/**
 * ListFold: minus the log likelihood of drawing the best and the worst row as a pair, then the next pair inwards,
 * each ordered pair having chance exp(difference of scores) among those left. Rows with equal labels share the pull
 * of their places. The hessian is the chance of being drawn, which bounds the exact one from above.
 */
export function listfold(problem: Problem): Objective {
  const longest = largestGroup(problem.offsets);
  const [weights, highPools, lowPools, asHigh, asLow] = Array.from({ length: 5 }, () => new Float64Array(longest));
  return groupObjective(problem, ({ scores, labels, gradients, hessians }) => {
    const order = ascendingOrder(labels);
    const last = order.length - 1;
    const folds = order.length >> 1;
    const ties: [start: number, end: number][] = [];
    forEachTie(labels, order, (start, end) => end - start > 1 && ties.push([start, end]));
    return () => {
      exponentials(scores, weights);
      let high = order.length % 2 ? weights[order[folds]] : 0;
      let low = order.length % 2 ? 1 / high : 0;
      for (let fold = folds - 1; fold >= 0; fold--) {
        highPools[fold] = high += weights[order[fold]] + weights[order[last - fold]];
        lowPools[fold] = low += 1 / weights[order[fold]] + 1 / weights[order[last - fold]];
      }
      for (let fold = 0; fold < folds; fold++) {
        const pairs = highPools[fold] * lowPools[fold] - (order.length - 2 * fold);
        asHigh[fold] = (fold > 0 ? asHigh[fold - 1] : 0) + lowPools[fold] / pairs;
        asLow[fold] = (fold > 0 ? asLow[fold - 1] : 0) + highPools[fold] / pairs;
      }
      for (let place = 0; place <= last && folds > 0; place++) {
        const fold = Math.min(place, last - place, folds - 1);
        const upward = weights[order[place]] * asHigh[fold];
        const downward = asLow[fold] / weights[order[place]];
        gradients[order[place]] = upward - downward - Math.sign(2 * place - last);
        hessians[order[place]] = upward + downward;
      }
      for (const [start, end] of ties) {
        shareEqually(gradients, order.subarray(start, end));
        shareEqually(hessians, order.subarray(start, end));
      }
    };
  });
}

function shareEqually(values: Float32Array, rows: Int32Array): void {
  const shared = rows.reduce((total, row) => total + values[row], 0) / rows.length;
  for (const row of rows) values[row] = shared;
}
