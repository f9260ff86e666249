import { BLOCK_ROWS } from "../kernels/assembly/layout.ts";
import type { Team } from "../kernels/team.ts";
import { workspace } from "../kernels/workspace.ts";
import { clamp, copyRows, type Numbers } from "../numeric/arrays.ts";
import { ascendingOrder, forEachTie } from "../numeric/ranks.ts";
import { takeRanks } from "../numeric/take.ts";

/** Ascending inclusive upper bounds of a feature's bins. The last is OPEN_EDGE; missing values take the bin after it. */
export type Edges = readonly number[];

/** Stands for infinity, which JSON cannot hold. */
export const OPEN_EDGE = Number.MAX_VALUE;

/** About 130 rows a bin place the edges within a tenth of a bin. */
export const EDGE_SAMPLE_ROWS = 32_768;
const LEAST_ROWS_IN_BIN = 3;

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

/** Up to this many edges, comparing with each is faster than a search. */
const FEW_EDGES = 24;

const SINGLE = new Float32Array(1);
const SINGLE_BITS = new Int32Array(SINGLE.buffer);

/** The greatest f32 that is at most a value. Any f32 is above the one just when it is above the other. */
function singleBelow(value: number): number {
  const nearest = Math.fround(value);
  if (nearest <= value) return nearest;
  SINGLE[0] = nearest;
  SINGLE_BITS[0] += SINGLE_BITS[0] < 0 ? 1 : -1;
  return SINGLE[0];
}

function binBySearch(column: Numbers, rows: Int32Array, edges: Edges, target: number, team: Team): void {
  const space = workspace();
  // A copy into shared memory is fast only between arrays of one type.
  const single = column instanceof Float32Array;
  const values = space.array<Float32Array | Float64Array>(single ? Float32Array : Float64Array, rows.length);
  copyRows(column, rows, values);
  const bounds = space
    .array<Float32Array | Float64Array>(single ? Float32Array : Float64Array, 256 + 16)
    .fill(Infinity);
  bounds.set(edges.slice(0, -1).map(single ? singleBelow : Number));
  for (let run = 0; run < 16; run++) bounds[256 + run] = bounds[16 * run + 15];
  const kernel = single ? (edges.length <= FEW_EDGES ? "countEdges" : "countManyEdges") : "binColumn";
  team.runOnRows(kernel, rows.length, () => [values.byteOffset, bounds.byteOffset, edges.length, target]);
}

/** Outside shared memory, where filling is far faster. */
const ascendingBins = new Uint8Array(65_536);

/** Writes the bin of each 16-bit whole number, in the order of their unsigned bits. */
function fillBinTable(table: Uint8Array, edges: Edges, zeroIsMissing: boolean): void {
  const startOf = (bin: number): number => (bin === 0 ? 0 : clamp(Math.floor(edges[bin - 1]) + 32_769, 0, 65_536));
  edges.forEach((_, bin) => ascendingBins.fill(bin, startOf(bin), startOf(bin + 1)));
  table.set(ascendingBins.subarray(32_768));
  table.set(ascendingBins.subarray(0, 32_768), 32_768);
  if (zeroIsMissing) table[0] = edges.length;
}

/** A feature with no edges at all is not needed, and its bins are left undefined. */
export function binColumns(
  features: readonly Numbers[],
  rows: Int32Array,
  edges: readonly Edges[],
  team: Team,
  zeroIsMissing = false,
): BinnedColumns {
  const space = workspace();
  // The slack keeps the columns out of each other's cache sets.
  const stride = paddedRows(rows.length) + 64;
  const bins = space.array(Uint8Array, stride * features.length);
  const table = space.array(Uint8Array, 65_536);
  const listed = features.some((column) => column instanceof Int16Array) ? space.resident(rows) : rows;
  let tabled: Edges | undefined;
  features.forEach((column, feature) =>
    space.scoped(() => {
      const target = bins.byteOffset + feature * stride;
      if (edges[feature].length === 0) return;
      if (!(column instanceof Int16Array)) return binBySearch(column, rows, edges[feature], target, team);
      if (tabled !== edges[feature]) fillBinTable(table, (tabled = edges[feature]), zeroIsMissing);
      const [values] = takeRanks([column], listed);
      team.runOnRows("lookUpBins", rows.length, () => [values.byteOffset, table.byteOffset, target]);
    }),
  );
  return { rows: rows.length, edges, bins, stride };
}

/** The bytes of a row of this many features, when bins lie row by row. */
export function rowWidth(features: number): number {
  return Math.max(16, features);
}

/** Lays the chosen features' bins row by row at `target`, which has room for padded rows. */
export function layByRow(
  { rows, bins, stride }: BinnedColumns,
  features: readonly number[],
  target: number,
  team: Team,
): void {
  const space = workspace();
  space.scoped(() => {
    const runs = space.array(Uint32Array, rowWidth(features.length));
    for (let at = 0; at < runs.length; at++) runs[at] = bins.byteOffset + (features[at] ?? 0) * stride;
    team.runOnRows("transposeBins", rows, () => [runs.byteOffset, runs.length, target, space.reserve(512)]);
  });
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
