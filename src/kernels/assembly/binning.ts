import { at, put } from "./access";

// One step of a binary search, by arithmetic: a branch here would be mispredicted every second time.
function narrow(edge: usize, value: f64, step: usize): usize {
  return edge + usize(value > load<f64>(edge + (step - 1) * 8)) * step * 8;
}

function search(edges: usize, value: f64, missingBin: i32): u8 {
  let edge = inline.always(narrow(edges, value, 128));
  edge = inline.always(narrow(edge, value, 64));
  edge = inline.always(narrow(edge, value, 32));
  edge = inline.always(narrow(edge, value, 16));
  edge = inline.always(narrow(edge, value, 8));
  edge = inline.always(narrow(edge, value, 4));
  edge = inline.always(narrow(edge, value, 2));
  edge = inline.always(narrow(edge, value, 1));
  return u8(isNaN(value) ? missingBin : i32((edge - edges) >> 3));
}

/** Each value's bin: the number of edges below it. `edges` holds 256 ascending numbers, padded with infinity. */
export function binColumn(from: i32, to: i32, values: usize, edges: usize, missingBin: i32, bins: usize): void {
  for (let row = from; row < to; row++)
    put<u8>(bins, row, inline.always(search(edges, at<f64>(values, row), missingBin)));
}

/** Copies bins from one run a feature to one run a row, in blocks that stay in the cache. */
export function transposeBins(from: i32, to: i32, columns: usize, stride: usize, features: usize, byRow: usize): void {
  for (let block = from; block < to; block += 256) {
    const end = usize(min(block + 256, to));
    for (let feature: usize = 0; feature < features; feature++) {
      const column = columns + feature * stride;
      let target = byRow + usize(block) * features + feature;
      for (let row = usize(block); row < end; row++, target += features) store<u8>(target, load<u8>(column + row));
    }
  }
}
