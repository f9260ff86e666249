import { workspace } from "../kernels/workspace.ts";
import { copyOf, type Numbers } from "./arrays.ts";
import { normalQuantile } from "./normal.ts";

interface SortRegions {
  readonly values: Float64Array;
  readonly order: Int32Array;
  /** How many values are not missing. */
  readonly present: number;
}

/** `read` gets the values themselves, or their ranks. */
function withSorted<Result>(as: "values" | "ranks", input: Numbers, read: (regions: SortRegions) => Result): Result {
  const space = workspace();
  return space.scoped(() => {
    const values = space.array(Float64Array, input.length);
    const order = space.array(Int32Array, input.length);
    values.set(input);
    const keys = space.reserve(8 * input.length);
    const scratch = space.reserve(32 * input.length);
    const present = space.kernels.sortValues(values.byteOffset, 0, input.length, keys, order.byteOffset, scratch);
    if (as === "ranks") space.kernels.writeRanks(keys, order.byteOffset, present, 0, values.byteOffset);
    return read({ values, order, present });
  });
}

/** The positions of the values that are not missing, from the least value up. Ties keep their order. */
export function ascendingOrder(values: Numbers): Int32Array {
  return withSorted("values", values, ({ order, present }) => order.slice(0, present));
}

/** Calls `visit` for each run of equal values, with its start and end in `order`. */
export function forEachTie(values: Numbers, order: Int32Array, visit: (start: number, end: number) => void): void {
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    visit(start, end);
  }
}

/** Ranks from 1. Ties share their average, and a missing value stays missing. */
export function averageRanks(values: Numbers): Float64Array {
  return withSorted("ranks", values, (ranked) => copyOf(ranked.values));
}

const MOST_CACHED_QUANTILES = 4_000_000;
const quantileTables = new Map<number, Float64Array>();
let cachedQuantiles = 0;

/** Normal ranks by twice the average rank, and 0 at 0. Most groups have the same size, so tables are kept. */
export function quantilesByDoubledRank(count: number): Float64Array {
  let table = quantileTables.get(count);
  if (table) return table;
  if (cachedQuantiles > MOST_CACHED_QUANTILES) {
    quantileTables.clear();
    cachedQuantiles = 0;
  }
  table = new Float64Array(2 * count + 2);
  for (let doubled = 2; doubled <= count; doubled++) {
    table[doubled] = normalQuantile((doubled - 1) / (2 * count));
    table[2 * count + 2 - doubled] = -table[doubled];
  }
  quantileTables.set(count, table);
  cachedQuantiles += table.length;
  return table;
}

/** The standard normal quantile of (rank - 1/2) / count. A missing value becomes 0. */
export function normalRanks(values: Numbers): Float64Array {
  return withSorted("ranks", values, ({ values: ranks, present }) => {
    const table = quantilesByDoubledRank(present);
    const result = new Float64Array(ranks.length);
    for (let row = 0; row < ranks.length; row++) result[row] = table[(2 * ranks[row]) | 0];
    return result;
  });
}

/** Grades from 0 (least) to `count` - 1, equally filled: floor(count x (rank - 1/2) / n). Missing stays missing. */
export function balancedGrades(values: Numbers, count = 10): Float64Array {
  return withSorted("ranks", values, ({ values: ranks, present }) => {
    const grades = new Float64Array(ranks.length);
    for (let row = 0; row < ranks.length; row++) grades[row] = Math.floor((count * (ranks[row] - 0.5)) / present);
    return grades;
  });
}

/** The value at a fraction of the way through the values that are not missing, without interpolation. */
export function quantiles(values: Numbers, fractions: readonly number[]): number[] {
  const order = ascendingOrder(values);
  return fractions.map((fraction) =>
    order.length > 0 ? values[order[Math.round(fraction * (order.length - 1))]] : NaN,
  );
}

/** The middle of the values that are not missing; the upper one of an even number. */
export function median(values: Numbers): number {
  return quantiles(values, [0.5])[0];
}
