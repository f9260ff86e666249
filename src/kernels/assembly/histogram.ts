// A row's hessian and gradient are two 32-bit integers in one i64, so one addition updates a bin and sums are the
// same in any order. Rows are first gathered into a tile that holds only this tree's features: the gather hides cache
// misses, and the additions then run at fixed offsets over eight features, whose histograms fit the first-level cache.
import { at } from "./access";
import { NARROW_BYTES, NARROW_ROWS, TILE_ROWS, WIDE_BYTES, WINDOW_BYTES } from "./layout";

function addToBin(narrow: usize, bin: u8, packed: i64, feature: usize): void {
  const address = narrow + (usize(bin) << 3);
  if (feature === 0) store<i64>(address, load<i64>(address) + packed);
  if (feature === 1) store<i64>(address, load<i64>(address, NARROW_BYTES) + packed, NARROW_BYTES);
  if (feature === 2) store<i64>(address, load<i64>(address, NARROW_BYTES * 2) + packed, NARROW_BYTES * 2);
  if (feature === 3) store<i64>(address, load<i64>(address, NARROW_BYTES * 3) + packed, NARROW_BYTES * 3);
  if (feature === 4) store<i64>(address, load<i64>(address, NARROW_BYTES * 4) + packed, NARROW_BYTES * 4);
  if (feature === 5) store<i64>(address, load<i64>(address, NARROW_BYTES * 5) + packed, NARROW_BYTES * 5);
  if (feature === 6) store<i64>(address, load<i64>(address, NARROW_BYTES * 6) + packed, NARROW_BYTES * 6);
  if (feature === 7) store<i64>(address, load<i64>(address, NARROW_BYTES * 7) + packed, NARROW_BYTES * 7);
}

// A tile is three runs of eight bytes a row: packed sums, the first eight bins, the next eight bins.
const RUN_BYTES = TILE_ROWS * 8;

function addTile(tile: usize, rows: i32, bins: usize, narrow: usize, width: i32): void {
  for (const end = tile + (usize(rows) << 3); tile < end; tile += 8, bins += 8) {
    const packed = load<i64>(tile);
    // Bins are read before any store, so that no store's address has to wait for an earlier store's.
    const low = load<u32>(bins);
    const high = load<u32>(bins, 4);
    inline.always(addToBin(narrow, u8(low), packed, 0));
    if (width > 1) inline.always(addToBin(narrow, u8(low >> 8), packed, 1));
    if (width > 2) inline.always(addToBin(narrow, u8(low >> 16), packed, 2));
    if (width > 3) inline.always(addToBin(narrow, u8(low >> 24), packed, 3));
    if (width > 4) inline.always(addToBin(narrow, u8(high), packed, 4));
    if (width > 5) inline.always(addToBin(narrow, u8(high >> 8), packed, 5));
    if (width > 6) inline.always(addToBin(narrow, u8(high >> 16), packed, 6));
    if (width > 7) inline.always(addToBin(narrow, u8(high >> 24), packed, 7));
  }
}

// Each width gets its own copy of the loop, with the tests on it compiled away.
function addFeatures(tile: usize, rows: i32, bins: usize, narrow: usize, width: i32): void {
  if (width >= 8) inline.always(addTile(tile, rows, bins, narrow, 8));
  else if (width === 7) inline.always(addTile(tile, rows, bins, narrow, 7));
  else if (width === 6) inline.always(addTile(tile, rows, bins, narrow, 6));
  else if (width === 5) inline.always(addTile(tile, rows, bins, narrow, 5));
  else if (width === 4) inline.always(addTile(tile, rows, bins, narrow, 4));
  else if (width === 3) inline.always(addTile(tile, rows, bins, narrow, 3));
  else if (width === 2) inline.always(addTile(tile, rows, bins, narrow, 2));
  else if (width === 1) inline.always(addTile(tile, rows, bins, narrow, 1));
}

function gather(
  rowList: usize,
  rows: i32,
  byRow: usize,
  features: u32,
  packed: usize,
  window: usize,
  tile: usize,
): void {
  const low = v128.load(window);
  const high = v128.load(window, 16);
  const source = byRow + load<u32>(window, 32);
  for (const end = rowList + (usize(rows) << 2); rowList < end; rowList += 4, tile += 8) {
    const row = load<u32>(rowList);
    const address = source + row * features;
    const bins = v128.or(i8x16.swizzle(v128.load(address), low), i8x16.swizzle(v128.load(address, 16), high));
    store<i64>(tile, at<i64>(packed, row));
    v128.store64_lane(tile, bins, 0, RUN_BYTES);
    v128.store64_lane(tile, bins, 1, RUN_BYTES * 2);
  }
}

/** Where a wide histogram's gradients start, after its hessians. */
export const GRADIENTS = WIDE_BYTES / 2;

/** Moves one feature's narrow sums, as running totals, into a wide histogram, and leaves the narrow one empty. */
export function drain(narrow: usize, bins: i32, wide: usize, add: bool): void {
  const end = narrow + (usize((bins + 1) & ~1) << 3);
  let total: i64 = 0;
  for (let address = narrow; address < end; address += 16) {
    total += load<i64>(address);
    store<i64>(address, total);
    total += load<i64>(address, 8);
    store<i64>(address, total, 8);
  }
  const zero = i32x4.splat(0);
  for (; narrow < end; narrow += 16, wide += 16) {
    const sums = v128.load(narrow);
    let hessians = f64x2.convert_low_i32x4_s(i32x4.shuffle(sums, sums, 0, 2, 0, 2));
    let gradients = f64x2.convert_low_i32x4_s(i32x4.shuffle(sums, sums, 1, 3, 1, 3));
    if (add) {
      hessians = f64x2.add(hessians, v128.load(wide));
      gradients = f64x2.add(gradients, v128.load(wide, GRADIENTS));
    }
    v128.store(wide, hessians);
    v128.store(wide, gradients, GRADIENTS);
    v128.store(narrow, zero);
  }
}

/** Adds the listed rows to `narrow`. A list longer than NARROW_ROWS leaves its earlier rows in `spill`. */
export function buildHistogram(
  rowList: usize,
  rows: i32,
  byRow: usize,
  features: u32,
  packed: usize,
  windows: usize,
  slots: i32,
  narrow: usize,
  spill: usize,
  tile: usize,
): void {
  for (let done = 0; done < rows; done += TILE_ROWS) {
    if (done > 0 && done % NARROW_ROWS === 0) {
      for (let slot = 0; slot < slots; slot++) {
        drain(narrow + slot * NARROW_BYTES, 256, spill + slot * WIDE_BYTES, done > NARROW_ROWS);
      }
    }
    const count = min(TILE_ROWS, rows - done);
    for (let slot = 0, window = windows; slot < slots; window += WINDOW_BYTES) {
      const width = load<i32>(window, 36);
      gather(rowList + (usize(done) << 2), count, byRow, features, packed, window, tile);
      addFeatures(tile, count, tile + RUN_BYTES, narrow + slot * NARROW_BYTES, width);
      addFeatures(tile, count, tile + RUN_BYTES * 2, narrow + (slot + 8) * NARROW_BYTES, width - 8);
      slot += width;
    }
  }
}
