import { workspace } from "../../kernels/workspace.ts";
import { byGroup, largestGroup, type Numbers } from "../../numeric/arrays.ts";
import { deriveSeed } from "../../numeric/random.ts";
import { ascendingOrder, forEachTie } from "../../numeric/ranks.ts";
import type { GroupLoss, Objective, Problem } from "./objective.ts";

/** What sets one pair objective apart from another. */
export interface PairWeighting {
  /** A group's gains. A pair weighs the difference of its gains times the difference of its discounts. */
  readonly gains: (labels: Numbers) => Numbers;
  /** The discount of a position. Without it, every pair of unequal whole-number gains weighs 1. */
  readonly discount?: (position: number) => number;
  /** Pairs count when one of their rows is among this many highest scores. */
  readonly truncation: number;
  /** The factor on the hessian, where the peers differ. */
  readonly curvature: number;
  readonly loss: GroupLoss;
}

/** Each group listed by label, with the start and end of each row's ties, so that a draw can step over them. */
function listPartners({ labels, offsets }: Problem): number {
  const partners = workspace().array(Int32Array, 3 * labels.length);
  for (let group = 0; group + 1 < offsets.length; group++) {
    const groupLabels = labels.subarray(offsets[group], offsets[group + 1]);
    const order = ascendingOrder(groupLabels);
    forEachTie(groupLabels, order, (start, end) => {
      for (let entry = start; entry < end; entry++) {
        partners.set([order[entry], start, end], 3 * (offsets[group] + entry));
      }
    });
  }
  return partners.byteOffset;
}

/** The logistic loss on weighted pairs of rows within each group. */
export function pairObjective(problem: Problem, weighting: PairWeighting): Objective {
  const { labels, team, settings } = problem;
  const space = workspace();
  const offsets = space.copy(problem.offsets);
  const gains = space.array(Float32Array, labels.length);
  gains.set(byGroup(labels, problem.offsets, weighting.gains));
  const room = 8 * Math.ceil(largestGroup(offsets) / 8 + 1);
  const discounts = space.array(Float32Array, room);
  for (let position = 0; position < room; position++) discounts[position] = weighting.discount?.(position) ?? 0;
  const partners = settings.randomPairs > 0 ? listPartners(problem) : 0;
  const scratch = team.each(() => space.reserve(room * (100 + 8 * settings.randomPairs)));

  function update(round: number): void {
    const seed = partners ? deriveSeed(settings.seed, "pairs", round) : 0;
    team.runOnGroups("pairGradients", offsets, (part) => [
      problem.scores.byteOffset,
      gains.byteOffset,
      discounts.byteOffset,
      partners,
      problem.gradients.byteOffset,
      problem.hessians.byteOffset,
      scratch[part],
      room,
      settings.randomPairs || Math.min(weighting.truncation, room),
      seed,
      settings.sigmoid,
      weighting.curvature,
      Number(!weighting.discount),
      Number(settings.normaliseDistance),
      Number(settings.normaliseTotal),
    ]);
  }
  return { start: 0, unitHessians: false, update, loss: weighting.loss };
}
