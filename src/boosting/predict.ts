import { InputError } from "../errors.ts";
import { BLOCK_ROWS, NODE_BYTES } from "../kernels/assembly/layout.ts";
import { Team } from "../kernels/team.ts";
import { workspace } from "../kernels/workspace.ts";
import { lastAtOrBefore, type Numbers, rowsWhere } from "../numeric/arrays.ts";
import { binColumns, type BinnedColumns, binnedTest, type Edges, OPEN_EDGE, paddedRows } from "./binning.ts";
import type { Booster, Tree } from "./tree.ts";

/** Rows binned at a time, which bounds the memory that prediction needs. */
const BATCH_ROWS = 262_144;

/** Lays trees out as the `applyTrees` kernel reads them. */
function encodeTrees(trees: readonly Tree[], columns: BinnedColumns): number {
  const size = trees.reduce((bytes, tree) => bytes + tree.values.length * (NODE_BYTES + 8), 0);
  const region = workspace().array(Uint8Array, size);
  const view = new DataView(region.buffer, region.byteOffset, size);
  let at = 0;
  for (const tree of trees) {
    view.setInt32(at, tree.feature.length, true);
    at += NODE_BYTES;
    tree.feature.forEach((feature, split) => {
      const bin = lastAtOrBefore(columns.edges[feature], tree.threshold[split]);
      const [column, shift, threshold] = binnedTest(columns, feature, bin, tree.missingLeft[split]);
      let divided = tree.left[split];
      while (divided >= 0) divided = tree.left[divided];
      view.setUint32(at, column, true);
      view.setUint32(at + 4, shift | (threshold << 8) | (~divided << 16), true);
      view.setInt32(at + 8, tree.left[split], true);
      view.setInt32(at + 12, tree.right[split], true);
      at += NODE_BYTES;
    });
    for (const value of tree.values) {
      view.setFloat64(at, value, true);
      at += 8;
    }
  }
  return region.byteOffset;
}

/** Adds the trees' values to scores that lie in the workspace. */
export function addTrees(trees: readonly Tree[], columns: BinnedColumns, scores: Float64Array, team: Team): void {
  const space = workspace();
  space.scoped(() => {
    const encoded = encodeTrees(trees, columns);
    team.runOnRows("applyTrees", columns.rows, () => [
      encoded,
      trees.length,
      scores.byteOffset,
      space.reserve(BLOCK_ROWS),
    ]);
  });
}

/** Scores in the workspace, all at their starting value. */
export function startScores(rows: number, start: number): Float64Array {
  return workspace().array(Float64Array, paddedRows(rows)).fill(start).subarray(0, rows);
}

function thresholdsAsEdges(booster: Booster): Edges[] {
  const thresholds = Array.from({ length: booster.featureCount }, () => new Set<number>());
  for (const tree of booster.trees) {
    tree.feature.forEach((feature, split) => thresholds[feature].add(tree.threshold[split]));
  }
  for (const distinct of thresholds) if (distinct.size > 0) distinct.add(OPEN_EDGE);
  if (thresholds.some((distinct) => distinct.size > 255)) {
    throw new InputError("These trees use more than 255 thresholds on one feature, so they did not come from one fit.");
  }
  return thresholds.map((distinct) => [...distinct].sort((first, second) => first - second));
}

/** One score a row. `features` holds a column for each feature of the fit, in the same order. */
export function predictBooster(
  booster: Booster,
  features: readonly Numbers[],
  options: { threads?: number } = {},
): Float64Array {
  const rows = features[0]?.length ?? 0;
  if (features.length !== booster.featureCount || features.some((column) => column.length !== rows)) {
    throw new InputError(
      `The model needs ${booster.featureCount} feature columns of one length, and was given ${features.length}.`,
    );
  }
  const edges = thresholdsAsEdges(booster);
  const team = new Team(options.threads ?? 1, rows, features.length);
  const result = new Float64Array(rows);
  for (let first = 0; first < rows; first += BATCH_ROWS) {
    workspace().scoped(() => {
      const columns = binColumns(
        features,
        rowsWhere(first, Math.min(rows, first + BATCH_ROWS)),
        edges,
        team,
        booster.zeroIsMissing,
      );
      const scores = startScores(columns.rows, booster.start);
      addTrees(booster.trees, columns, scores, team);
      result.set(scores, first);
    });
  }
  return result;
}
