import { RANK_UNIT } from "../panel/ranked.ts";

/** One input of a linear model: a ranked feature, the product of two, or whether one is above a threshold. */
export interface Term {
  readonly feature: number;
  readonly times?: number;
  /** In RANK_UNITs. */
  readonly above?: number;
}

export interface WeightedTerm extends Term {
  readonly coefficient: number;
}

/** Adds `coefficient` times the term's value at each of `rows` to `target`. */
export function addTerm(
  { feature, times, above, coefficient }: WeightedTerm,
  features: readonly Int16Array[],
  rows: Int32Array,
  target: Float64Array,
): void {
  const column = features[feature];
  if (above !== undefined) {
    for (let index = 0; index < rows.length; index++) {
      target[index] += coefficient * ((above - column[rows[index]]) >>> 31);
    }
  } else if (times === undefined) {
    const scale = coefficient / RANK_UNIT;
    for (let index = 0; index < rows.length; index++) target[index] += scale * column[rows[index]];
  } else {
    const other = features[times];
    const scale = coefficient / RANK_UNIT ** 2;
    for (let index = 0; index < rows.length; index++) {
      target[index] += scale * (column[rows[index]] * other[rows[index]]);
    }
  }
}
