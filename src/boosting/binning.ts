import { BLOCK_ROWS } from "../kernels/assembly/layout.ts";
import type { Team } from "../kernels/team.ts";
import { workspace } from "../kernels/workspace.ts";
import { gather, type Numbers } from "../numeric/arrays.ts";
import { randomStream } from "../numeric/random.ts";
import { ascendingOrder, forEachTie } from "../numeric/ranks.ts";

/** Ascending inclusive upper bounds of a feature's bins. The last is OPEN_EDGE; missing values take the bin after it. */
export type Edges = readonly number[];

/** Stands for infinity, which JSON cannot hold. */
export const OPEN_EDGE = Number.MAX_VALUE;

/** About 130 rows a bin place the edges within a tenth of a bin. */
const SAMPLE_ROWS = 32_768;
const LEAST_ROWS_IN_BIN = 3;

/** The rows that edges are taken from: all of them, or one at random from each of SAMPLE_ROWS equal stretches. */
export function edgeSample(rows: Int32Array): Int32Array {
  if (rows.length <= SAMPLE_ROWS) return rows;
  const random = randomStream("edges");
  const startOf = (stretch: number): number => Math.floor((stretch * rows.length) / SAMPLE_ROWS);
  return new Int32Array(SAMPLE_ROWS).map(
    (_, stretch) => rows[startOf(stretch) + Math.floor(random() * (startOf(stretch + 1) - startOf(stretch)))],
  );
}

/** Edges midway between values, giving bins of about equal counts. A frequent value gets a bin to itself. */
export function findEdges(values: Numbers, mostBins: number): Edges {
  const order = ascendingOrder(values);
  const ends: number[] = [];
  forEachTie(values, order, (_, end) => ends.push(end));
  const edges: number[] = [];
  let binStart = 0;
  for (let tie = 0; tie + 1 < ends.length && edges.length + 1 < mostBins; tie++) {
    const binsLeft = mostBins - edges.length;
    const target = ends.length - tie <= binsLeft ? 0 : (order.length - binStart) / binsLeft;
    const held = ends[tie] - binStart;
    if (held < LEAST_ROWS_IN_BIN || (held < target && ends[tie + 1] - ends[tie] < target)) continue;
    const below = Math.max(values[order[ends[tie] - 1]], -OPEN_EDGE);
    const above = Math.min(values[order[ends[tie]]], OPEN_EDGE);
    const middle = below / 2 + above / 2;
    edges.push(middle < above ? middle : below);
    binStart = ends[tie];
  }
  return [...edges, OPEN_EDGE];
}

/** Rows rounded up to whole blocks, which is how long the kernels' arrays are. */
export function paddedRows(rows: number): number {
  return Math.ceil(rows / BLOCK_ROWS) * BLOCK_ROWS;
}

/** Features as one byte a value in the workspace, a run of `stride` bytes each. */
export interface BinnedColumns {
  readonly rows: number;
  readonly edges: readonly Edges[];
  readonly bins: Uint8Array;
  readonly stride: number;
}

export function binColumns(
  features: readonly Numbers[],
  rows: Int32Array,
  edges: readonly Edges[],
  team: Team,
): BinnedColumns {
  const space = workspace();
  // The slack keeps the columns out of each other's cache sets.
  const stride = paddedRows(rows.length) + 64;
  const bins = space.array(Uint8Array, stride * features.length);
  space.scoped(() => {
    const values = space.array(Float64Array, rows.length);
    const bounds = space.array(Float64Array, 256);
    features.forEach((column, feature) => {
      gather(column, rows, values);
      bounds.fill(Infinity).set(edges[feature].slice(0, -1));
      const target = bins.byteOffset + feature * stride;
      team.runOnRows("binColumn", rows.length, () => [
        values.byteOffset,
        bounds.byteOffset,
        edges[feature].length,
        target,
      ]);
    });
  });
  return { rows: rows.length, edges, bins, stride };
}

/** A split as kernels test it: a row goes right when (its bin + shift) mod 256 is above the threshold. */
export function binnedTest(
  columns: BinnedColumns,
  feature: number,
  bin: number,
  missingLeft: boolean,
): [column: number, shift: number, threshold: number] {
  const shift = missingLeft ? 256 - columns.edges[feature].length : 0;
  return [columns.bins.byteOffset + feature * columns.stride, shift, bin + shift];
}
