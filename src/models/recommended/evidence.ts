// For each candidate term: its products with the target, summed by block of dates. Errors are measured between blocks,
// so a term whose payoff comes and goes counts for less than a steady one.
import { range, rowsWhere } from "../../numeric/arrays.ts";
import { gramMatrix } from "../../numeric/least-squares.ts";
import { RANK_UNIT } from "../../panel/ranked.ts";
import type { Term } from "../terms.ts";
import type { Target } from "./target.ts";

export interface Candidate {
  readonly term: Term;
  readonly kind: "linear" | "step" | "product";
  readonly blockSums: readonly number[];
}

export interface Evidence extends Candidate {
  /** The mean of the term times the target. */
  readonly moment: number;
  /** The variance of that mean. */
  readonly variance: number;
}

/** Steps are tried at every half standard deviation, out to this many halves. */
const STEP_REACH = 3;
const HALF_UNIT_BITS = Math.log2(RANK_UNIT / 2);

/** What the chosen blocks say of each candidate, strongest first. */
export function weigh(candidates: readonly Candidate[], { blocks }: Target, chosen: readonly number[]): Evidence[] {
  const sizeOf = (block: number): number => blocks[block + 1] - blocks[block];
  const rows = chosen.reduce((total, block) => total + sizeOf(block), 0);
  const evidence = candidates.map((candidate) => {
    const moment = chosen.reduce((total, block) => total + candidate.blockSums[block], 0) / rows;
    const scatter = chosen.reduce(
      (total, block) => total + (candidate.blockSums[block] - moment * sizeOf(block)) ** 2,
      0,
    );
    return { ...candidate, moment, variance: (scatter * chosen.length) / Math.max(1, chosen.length - 1) / rows ** 2 };
  });
  const strength = ({ moment, variance }: Evidence): number => Math.min(moment ** 2 / variance || 0, Number.MAX_VALUE);
  return evidence.sort((first, second) => strength(second) - strength(first));
}

function sumByBlock(
  terms: readonly Term[],
  { rows, values, blocks }: Target,
  sumsOf: (rows: Int32Array, values: Float64Array) => readonly number[],
): Candidate[] {
  const sums = range(1, blocks.length).map((end) =>
    sumsOf(rows.subarray(blocks[end - 1], blocks[end]), values.subarray(blocks[end - 1], blocks[end])),
  );
  return terms.map((term, index) => ({
    term,
    kind: term.times === undefined ? (term.above === undefined ? "linear" : "step") : "product",
    blockSums: sums.map((block) => block[index]),
  }));
}

/** Each feature by itself, and its steps. */
export function singleFeatureCandidates(features: readonly Int16Array[], target: Target): Candidate[] {
  const steps = range(-STEP_REACH, STEP_REACH + 1);
  const levels = new Float64Array(1 << (16 - HALF_UNIT_BITS));
  const middle = levels.length / 2;
  return features.flatMap((column, feature) => {
    const terms = [{ feature }, ...steps.map((step) => ({ feature, above: (step << HALF_UNIT_BITS) - 1 }))];
    return sumByBlock(terms, target, (rows, values) => {
      let linear = 0;
      levels.fill(0);
      for (let index = 0; index < rows.length; index++) {
        const rank = column[rows[index]];
        linear += rank * values[index];
        levels[middle + (rank >> HALF_UNIT_BITS)] += values[index];
      }
      for (let level = levels.length - 2; level >= 0; level--) levels[level] += levels[level + 1];
      return [linear / RANK_UNIT, ...steps.map((step) => levels[middle + step])];
    });
  });
}

/** The product of every two of the chosen features, squares included. */
export function productCandidates(
  features: readonly Int16Array[],
  chosen: readonly number[],
  target: Target,
): Candidate[] {
  const pairs = chosen.flatMap((_, first) => range(0, first + 1).map((second) => [first, second]));
  const terms = pairs.map(([first, second]) => ({ feature: chosen[first], times: chosen[second] }));
  return sumByBlock(terms, target, (rows, values) => {
    // A weighted sum of products is one Gram matrix over the positive weights, less one over the negative.
    const roots = values.map((value) => Math.sqrt(Math.abs(value)) / RANK_UNIT);
    const [gains, losses] = [1, -1].map((sign) =>
      gramMatrix(
        chosen.length,
        rowsWhere(0, rows.length, (index) => sign * values[index] > 0),
        (position, indices, block) => {
          const column = features[chosen[position]];
          for (let at = 0; at < indices.length; at++) block[at] = column[rows[indices[at]]] * roots[indices[at]];
        },
      ),
    );
    return pairs.map(([first, second]) => gains[first][second] - losses[first][second]);
  });
}
