import { parallelMap, type Sharing, threadsFor } from "../kernels/parallel.ts";
import { workspace } from "../kernels/workspace.ts";
import { largestGroup, rowsWhere, shared, sharedArray } from "../numeric/arrays.ts";
import { quantilesByDoubledRank } from "../numeric/ranks.ts";
import type { NumberColumn } from "../table/column.ts";

/** Ranked features are whole numbers, this many to a standard deviation: two bytes a value, and exact in any format. */
export const RANK_UNIT = 4096;

/** Dates are ranked about this many rows at a time, so that their working arrays and quantiles stay in the cache. */
const BATCH_ROWS = 16_384;

export interface RankOptions extends Partial<Sharing> {
  /** The rows that are ranked. The others count as missing. */
  readonly eligible?: Uint8Array;
  /** Keep 0 for missing values alone, by moving the median up by one unit, so that trees can tell the two apart. */
  readonly marksMissing?: boolean;
}

const tables = new Map<number, Int16Array>();
const MOST_TABLES = 2000;

function unitsByDoubledRank(count: number, median: number): Int16Array {
  const key = 2 * count + median;
  if (tables.size > MOST_TABLES) tables.clear();
  if (!tables.has(key)) {
    const [quantiles, table] = [quantilesByDoubledRank(count), new Int16Array(2 * count + 2)];
    for (let doubled = 1; doubled < table.length; doubled++) {
      table[doubled] = Math.round(quantiles[doubled] * RANK_UNIT) || median;
    }
    tables.set(key, table);
  }
  return tables.get(key)!;
}

/** Writes the ranks of each group of some values. Both lie in the workspace. */
function rankGroups(values: NumberColumn, offsets: Int32Array, units: Int16Array, median: number): void {
  const space = workspace();
  const { byteOffset, BYTES_PER_ELEMENT: size } = values;
  const room = largestGroup(offsets);
  const [keys, items, scratch] = [8, 4, 32].map((bytes) => space.reserve(bytes * room));
  const table = space.array(Int16Array, 2 * room + 2);
  space.kernels.clear(units.byteOffset, units.byteLength);
  for (let group = 0, tabled = -1; group + 1 < offsets.length; group++) {
    const first = offsets[group];
    const rows = offsets[group + 1] - first;
    const count = space.kernels.sortValues(byteOffset + size * first, Number(size === 4), rows, keys, items, scratch);
    if (count !== tabled) table.set(unitsByDoubledRank((tabled = count), median));
    space.kernels.writeRanks(keys, items, count, table.byteOffset, units.byteOffset + 2 * first);
  }
}

interface Ranking extends Omit<RankOptions, keyof Sharing> {
  readonly columns: readonly NumberColumn[];
  readonly offsets: Int32Array;
  readonly ranked: readonly Int16Array[];
  /** The first period of each batch, and then the number of periods. */
  readonly batches: readonly number[];
}

export function startRanking({
  columns,
  offsets: all,
  ranked,
  batches,
  eligible,
  marksMissing,
}: Ranking): (batch: number) => void {
  const space = workspace();
  return (batch) => {
    const periods = all.subarray(batches[batch], batches[batch + 1] + 1);
    const [first, end] = [periods[0], periods[periods.length - 1]];
    const offsets = periods.map((offset) => offset - first);
    const outside = rowsWhere(0, eligible ? end - first : 0, (row) => eligible![first + row] === 0);
    columns.forEach((column, feature) =>
      space.scoped(() => {
        const target = ranked[feature].subarray(first - all[0], end - all[0]);
        const [values, units] = [space.copy(column.subarray(first, end)), space.like(target)];
        for (let at = 0; at < outside.length; at++) values[outside[at]] = NaN;
        rankGroups(values, offsets, units, Number(marksMissing === true));
        target.set(units);
      }),
    );
  };
}

/** Each column's normal rank among its date's eligible rows, in RANK_UNITs; any other value becomes 0. Starts at the first offset. */
export function rankColumns(
  columns: readonly NumberColumn[],
  offsets: Int32Array,
  { threads: most = 1, onProgress, ...options }: RankOptions = {},
): Int16Array[] {
  const rows = offsets[offsets.length - 1] - offsets[0];
  const ranked = columns.map(() => sharedArray(Int16Array, rows));
  const batches = [0];
  for (let end = 1; end < offsets.length; end++) {
    if (end + 1 === offsets.length || offsets[end] - offsets[batches.at(-1)!] >= BATCH_ROWS) batches.push(end);
  }
  const threads = threadsFor(3e-8 * rows * columns.length, most);
  const ranking = { ...options, columns: threads > 1 ? columns.map(shared) : columns, offsets, ranked, batches };
  parallelMap({ file: "panel/ranked.js", start: startRanking }, ranking, batches.length - 1, { threads, onProgress });
  return ranked;
}
