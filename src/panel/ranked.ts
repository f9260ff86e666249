import { type Numbers, part, sharedArray } from "../numeric/arrays.ts";
import { normalRanks } from "../numeric/ranks.ts";

/** Ranked features are whole numbers, this many to a standard deviation: two bytes a value, and exact in any format. */
export const RANK_UNIT = 4096;

/** Each column's normal rank within its date, in RANK_UNITs; a missing value becomes 0. Starts at the first offset. */
export function rankColumns(columns: readonly Numbers[], offsets: Int32Array): Int16Array[] {
  const ranked = columns.map(() => sharedArray(Int16Array, offsets[offsets.length - 1] - offsets[0]));
  for (let period = 0; period + 1 < offsets.length; period++) {
    const start = offsets[period] - offsets[0];
    columns.forEach((column, feature) => {
      const ranks = normalRanks(part(column, offsets[period], offsets[period + 1]));
      const target = ranked[feature];
      for (let index = 0; index < ranks.length; index++)
        target[start + index] = ((ranks[index] * RANK_UNIT + 32_768.5) | 0) - 32_768;
    });
  }
  return ranked;
}
