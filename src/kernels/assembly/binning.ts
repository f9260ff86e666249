import { at, floatAt, put } from "./access";

// One step of a binary search, by arithmetic: a branch here would be mispredicted every second time.
function narrow(edge: usize, value: f64, step: usize): usize {
  return edge + (step & -usize(value > load<f64>(edge + step - 8)));
}

function binAt(edge: usize, edges: usize, value: f64, missingBin: i32): u8 {
  return u8(isNaN(value) ? missingBin : i32((edge - edges) >> 3));
}

/**
 * Each value's bin: the number of edges below it. `edges` holds 256 ascending numbers, padded with infinity.
 * Values are f32 when `single` is set.
 * Four searches advance together, since each step of one must wait for the step before.
 */
export function binColumn(
  from: i32,
  to: i32,
  values: usize,
  single: bool,
  edges: usize,
  missingBin: i32,
  bins: usize,
): void {
  const firstStep: usize = (1 << (32 - clz(missingBin - 1))) >> 1;
  for (let row = from; row < to; row += 4) {
    const firstValue = inline.always(floatAt(values, row, single));
    const secondValue = inline.always(floatAt(values, row + 1, single));
    const thirdValue = inline.always(floatAt(values, row + 2, single));
    const fourthValue = inline.always(floatAt(values, row + 3, single));
    let first = edges;
    let second = edges;
    let third = edges;
    let fourth = edges;
    for (let step = firstStep << 3; step >= 8; step >>= 1) {
      first = inline.always(narrow(first, firstValue, step));
      second = inline.always(narrow(second, secondValue, step));
      third = inline.always(narrow(third, thirdValue, step));
      fourth = inline.always(narrow(fourth, fourthValue, step));
    }
    put<u8>(bins, row, inline.always(binAt(first, edges, firstValue, missingBin)));
    put<u8>(bins, row + 1, inline.always(binAt(second, edges, secondValue, missingBin)));
    put<u8>(bins, row + 2, inline.always(binAt(third, edges, thirdValue, missingBin)));
    put<u8>(bins, row + 3, inline.always(binAt(fourth, edges, fourthValue, missingBin)));
  }
}

/** The same for 16-bit whole numbers, from a table with the bin of each, in the order of their unsigned bits. */
export function lookUpBins(from: i32, to: i32, values: usize, table: usize, bins: usize): void {
  for (let row = from; row < to; row++) put<u8>(bins, row, at<u8>(table, at<u16>(values, row)));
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
