// A stable sort. Each key's place between the least and the greatest is rounded, and packed with its position into one i32, which
// vectors sort quickly. Keys that are too close for that to tell apart are then sorted again among themselves.
import { at, put } from "./access";
import { sortColumns } from "./bitonic";

const FEW_KEYS = 12;
const LARGEST_KEY: f64 = 8e307;

function insertEach(keys: usize, items: usize, count: i32): void {
  for (let i = 1; i < count; i++) {
    const key = at<f64>(keys, i);
    const item = at<i32>(items, i);
    let position = i;
    for (; position > 0 && at<f64>(keys, position - 1) > key; position--) {
      put<f64>(keys, position, at<f64>(keys, position - 1));
      put<i32>(items, position, at<i32>(items, position - 1));
    }
    put<f64>(keys, position, key);
    put<i32>(items, position, item);
  }
}

/** Two keys' levels, in lanes 0 and 2. Adding 2^52 leaves a rounded value in the low bits, which is cheaper than a conversion. */
function levelsOf(keys: v128, low: v128, scale: v128): v128 {
  return f64x2.add(f64x2.mul(f64x2.sub(keys, low), scale), f64x2.splat(4503599627370496.0));
}

function levelAt(keys: usize, position: i32, low: v128, scale: v128): i32 {
  return i32x4.extract_lane(levelsOf(f64x2.splat(at<f64>(keys, position)), low, scale), 0);
}

/** Sorts finite keys upwards in place, with their items. Scratch needs 32 bytes a key. */
export function sortPairs(keys: usize, items: usize, count: i32, scratch: usize): void {
  if (count <= FEW_KEYS) return insertEach(keys, items, count);
  let lows = f64x2.pmin(v128.load(keys), v128.load(keys, 16));
  let highs = f64x2.pmax(v128.load(keys), v128.load(keys, 16));
  for (let i = count & 3; i < count; i += 4) {
    const first = v128.load(keys + (usize(i) << 3));
    const second = v128.load(keys + (usize(i) << 3), 16);
    lows = f64x2.pmin(lows, f64x2.pmin(first, second));
    highs = f64x2.pmax(highs, f64x2.pmax(first, second));
  }
  const low = f64x2.pmin(lows, f64x2.shuffle(lows, lows, 1, 0));
  const spread = max(f64x2.extract_lane(highs, 0), f64x2.extract_lane(highs, 1)) - f64x2.extract_lane(low, 0);
  const positionBits = 32 - clz(count - 1);
  const perUnit = f64((1 << (31 - positionBits)) - 2) / spread;
  if (!isFinite(perUnit)) return insertEach(keys, items, count);
  const scale = f64x2.splat(perUnit);

  const bytes: usize = 4 << positionBits;
  const oldKeys = scratch + bytes;
  const oldItems = oldKeys + (usize(count + 4) << 3);
  let positions = i32x4(0, 1, 2, 3);
  for (let offset: usize = 0; offset < usize(count) << 2; offset += 16) {
    const first = v128.load(keys + 2 * offset);
    const second = v128.load(keys + 2 * offset, 16);
    const levels = i32x4.shuffle(
      inline.always(levelsOf(first, low, scale)),
      inline.always(levelsOf(second, low, scale)),
      0,
      2,
      4,
      6,
    );
    v128.store(scratch + offset, v128.or(i32x4.shl(levels, positionBits), positions));
    v128.store(oldKeys + 2 * offset, first);
    v128.store(oldKeys + 2 * offset, second, 16);
    v128.store(oldItems + offset, v128.load(items + offset));
    positions = i32x4.add(positions, i32x4.splat(4));
  }
  for (let i = count; i < 1 << positionBits; i++) put<i32>(scratch, i, i32.MAX_VALUE);
  sortColumns(scratch, usize(count) << 2, bytes);

  // The last place that is out of order, which only keys of one level can be.
  let disorder = 0;
  for (let lane = scratch, i = 0, last = -Infinity; i < count; lane += 4) {
    for (let packed = lane, end = min(count, i + i32(bytes >> 4)); i < end; i++, packed += 16) {
      const position = load<i32>(packed) & ((1 << positionBits) - 1);
      const key = at<f64>(oldKeys, position);
      put<f64>(keys, i, key);
      put<i32>(items, i, at<i32>(oldItems, position));
      if (key < last) disorder = i;
      last = key;
    }
  }
  for (; disorder > 0; disorder--) {
    if (at<f64>(keys, disorder - 1) <= at<f64>(keys, disorder)) continue;
    const level = levelAt(keys, disorder, low, scale);
    let end = disorder + 1;
    while (end < count && levelAt(keys, end, low, scale) === level) end++;
    while (disorder > 0 && levelAt(keys, disorder - 1, low, scale) === level) disorder--;
    sortPairs(keys + (usize(disorder) << 3), items + (usize(disorder) << 2), end - disorder, scratch);
  }
}

function listPresent(values: usize, single: bool, count: i32, keys: usize, items: usize): i32 {
  const largest = f64x2.splat(LARGEST_KEY);
  const least = f64x2.neg(largest);
  let present = 0;
  for (let i = 0; i < count; i += 2) {
    const pair = single
      ? f64x2.promote_low_f32x4(v128.load64_zero(values + (usize(i) << 2)))
      : v128.load(values + (usize(i) << 3));
    const known = i64x2.bitmask(f64x2.eq(pair, pair));
    const bounded = f64x2.pmin(f64x2.pmax(pair, least), largest);
    v128.store64_lane(keys + (usize(present) << 3), bounded, 0);
    put<i32>(items, present, i);
    present += known & 1;
    v128.store64_lane(keys + (usize(present) << 3), bounded, 1);
    put<i32>(items, present, i + 1);
    present += (known >> 1) & i32(i + 1 < count);
  }
  return present;
}

/** Sorts the values that are not NaN into `keys`, with their positions in `items`, and counts them. They are f32 if `single`. */
export function sortValues(values: usize, single: bool, count: i32, keys: usize, items: usize, scratch: usize): i32 {
  const present = single
    ? inline.always(listPresent(values, true, count, keys, items))
    : inline.always(listPresent(values, false, count, keys, items));
  sortPairs(keys, items, present, scratch);
  return present;
}

function putRank(target: usize, item: i32, doubled: i32, table: usize): void {
  if (table) put<i16>(target, item, at<i16>(table, doubled));
  else put<f64>(target, item, f64(doubled) * 0.5);
}

/**
 * Writes each sorted item's rank from 1 as f64, where ties share their average. Given a `table` of i16 by twice the rank, it
 * writes that table's entry.
 */
export function writeRanks(keys: usize, items: usize, count: i32, table: usize, target: usize): void {
  put<f64>(keys, count, NaN);
  for (let first = 0; first < count; first++) {
    let last = first;
    if (at<f64>(keys, first) === at<f64>(keys, first + 1)) {
      while (at<f64>(keys, first) === at<f64>(keys, last + 1)) last++;
      for (let tied = first + 1; tied <= last; tied++) putRank(target, at<i32>(items, tied), first + last + 2, table);
    }
    inline.always(putRank(target, at<i32>(items, first), first + last + 2, table));
    first = last;
  }
}
