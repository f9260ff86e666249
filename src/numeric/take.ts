// Columns of 16-bit whole numbers, brought into the workspace. They last as long as its current scope.

import { workspace } from "../kernels/workspace.ts";
import { areConsecutive } from "./arrays.ts";

/** Few enough that their scores stay in the cache. */
const BATCH_ROWS = 2048;

/** Some rows of each column. They ascend. */
export function takeRanks(columns: readonly Int16Array[], rows: Int32Array): Int16Array[] {
  const space = workspace();
  const spanOf = (column: Int16Array): Int16Array => space.resident(column.subarray(rows[0], (rows.at(-1) ?? -1) + 1));
  if (rows.length === 0 || areConsecutive(rows)) return columns.map(spanOf);
  const taken = columns.map(() => space.array(Int16Array, rows.length));
  space.scoped(() => {
    const listed = space.resident(rows);
    columns.forEach((column, at) =>
      space.scoped(() =>
        space.kernels.gatherRanks(spanOf(column).byteOffset, listed.byteOffset, rows.length, taken[at].byteOffset),
      ),
    );
  });
  return taken;
}

/** Calls `visit` for one batch of rows after another, with those rows of each column and of the scores. It may change the scores. */
export function scoreInBatches(
  columns: readonly Int16Array[],
  scores: Float64Array,
  visit: (columns: readonly Int16Array[], scores: Float64Array) => void,
): void {
  const space = workspace();
  for (let first = 0; first < scores.length; first += BATCH_ROWS) {
    space.scoped(() => {
      const own = scores.subarray(first, first + BATCH_ROWS);
      const batch = space.copy(own);
      visit(
        columns.map((column) => space.resident(column.subarray(first, first + own.length))),
        batch,
      );
      own.set(batch);
    });
  }
}
