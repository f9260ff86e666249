import { sharedArray } from "../numeric/arrays.ts";
import type { PanelIndex } from "./panel.ts";

/** For each row, the same stock's row `step` periods later (earlier when negative), or -1 when it has none then. */
export function linkRows({ offsets, assets, assetOfRow }: PanelIndex, step: number): Int32Array {
  const links = sharedArray(Int32Array, assetOfRow.length).fill(-1);
  const rowOfAsset = new Int32Array(assets.length).fill(-1);
  const periods = offsets.length - 1;
  for (let period = Math.max(0, -step); period < Math.min(periods, periods - step); period++) {
    const first = offsets[period + step];
    for (let row = first; row < offsets[period + step + 1]; row++) rowOfAsset[assetOfRow[row]] = row;
    for (let row = offsets[period]; row < offsets[period + 1]; row++) {
      if (rowOfAsset[assetOfRow[row]] >= first) links[row] = rowOfAsset[assetOfRow[row]];
    }
  }
  return links;
}

/** One period's part of a column. `firstPeriod` is the period at which the column starts. */
export function during<Column extends { subarray(from: number, to: number): Column }>(
  column: Column,
  offsets: Int32Array,
  period: number,
  firstPeriod = 0,
): Column {
  return column.subarray(offsets[period] - offsets[firstPeriod], offsets[period + 1] - offsets[firstPeriod]);
}
