// A stable sort for a few hundred to a few thousand numbers. Keys are dealt into evenly spaced buckets, which leaves
// them almost in order without one unpredictable branch; an insertion pass finishes the job.
import { at, floatAt, put } from "./access";

const CROWDED_BUCKET = 12;
const LARGEST_KEY: f64 = 8e307;

function deal(keys: usize, items: usize, count: i32, scratch: usize): void {
  let lows = v128.load64_splat(keys);
  let highs = lows;
  for (let i = count & 1; i < count; i += 2) {
    const pair = v128.load(keys + (usize(i) << 3));
    lows = f64x2.pmin(lows, pair);
    highs = f64x2.pmax(highs, pair);
  }
  const low = min(f64x2.extract_lane(lows, 0), f64x2.extract_lane(lows, 1));
  const high = max(f64x2.extract_lane(highs, 0), f64x2.extract_lane(highs, 1));
  const buckets = 4 * count;
  const scale = f64(buckets - 1) / (high - low);
  if (!isFinite(scale)) return;

  const oldKeys = scratch;
  const oldItems = oldKeys + (usize(count) << 3);
  const bucketOf = oldItems + (usize(count) << 2);
  const starts = bucketOf + (usize(count) << 2);
  for (let b = 0; b < buckets; b += 4) v128.store(starts + (usize(b) << 2), i32x4.splat(0));
  for (let i = 0; i < count; i++) {
    const key = at<f64>(keys, i);
    // Adding 2^52 leaves the rounded value in the low bits, which is cheaper than a checked conversion.
    const bucket = i32(reinterpret<i64>((key - low) * scale + 4503599627370496.0));
    put<f64>(oldKeys, i, key);
    put<i32>(oldItems, i, at<i32>(items, i));
    put<i32>(bucketOf, i, bucket);
    put<i32>(starts, bucket, at<i32>(starts, bucket) + 1);
  }
  let carried = i32x4.splat(0);
  let fullest = carried;
  for (let b = 0; b < buckets; b += 4) {
    const sizes = v128.load(starts + (usize(b) << 2));
    const ends = i32x4.add(carried, inline.always(runningTotal(sizes)));
    v128.store(starts + (usize(b) << 2), i32x4.sub(ends, sizes));
    carried = i32x4.shuffle(ends, ends, 3, 3, 3, 3);
    fullest = i32x4.max_s(fullest, sizes);
  }
  for (let i = 0; i < count; i++) {
    const bucket = at<i32>(bucketOf, i);
    const position = at<i32>(starts, bucket);
    put<i32>(starts, bucket, position + 1);
    put<f64>(keys, position, at<f64>(oldKeys, i));
    put<i32>(items, position, at<i32>(oldItems, i));
  }
  if (!v128.any_true(i32x4.gt_s(fullest, i32x4.splat(CROWDED_BUCKET)))) return;

  // Skewed keys crowd a bucket: deal each such run again over its own, narrower range.
  for (let first = 0; first + CROWDED_BUCKET < count; first++) {
    const ceiling = at<f64>(keys, first) + 1 / scale;
    if (at<f64>(keys, first + CROWDED_BUCKET) > ceiling) continue;
    const bucket = nearest((at<f64>(keys, first) - low) * scale);
    let end = first + 1;
    while (end < count && nearest((at<f64>(keys, end) - low) * scale) === bucket) end++;
    if (end - first > CROWDED_BUCKET) {
      deal(keys + (usize(first) << 3), items + (usize(first) << 2), end - first, scratch);
    }
    first = end - 1;
  }
}

/** Each lane plus the lanes before it. */
export function runningTotal(lanes: v128): v128 {
  const zero = i32x4.splat(0);
  const pairs = i32x4.add(lanes, i32x4.shuffle(zero, lanes, 3, 4, 5, 6));
  return i32x4.add(pairs, i32x4.shuffle(zero, pairs, 2, 3, 4, 5));
}

/** Sorts finite keys upwards in place, with their items. Scratch needs 32 bytes a key. */
export function sortPairs(keys: usize, items: usize, count: i32, scratch: usize): void {
  if (count > CROWDED_BUCKET) deal(keys, items, count, scratch);
  for (let i = 1; i < count; i++) {
    const key = at<f64>(keys, i);
    if (at<f64>(keys, i - 1) <= key) continue;
    const item = at<i32>(items, i);
    let position = i;
    do {
      put<f64>(keys, position, at<f64>(keys, position - 1));
      put<i32>(items, position, at<i32>(items, position - 1));
      position--;
    } while (position > 0 && at<f64>(keys, position - 1) > key);
    put<f64>(keys, position, key);
    put<i32>(items, position, item);
  }
}

/** Sorts the values that are not NaN into `keys`, with their positions in `items`. Returns how many there are. */
export function sortValues(values: usize, count: i32, keys: usize, items: usize, scratch: usize): i32 {
  let present = 0;
  for (let i = 0; i < count; i++) {
    const value = at<f64>(values, i);
    put<f64>(keys, present, abs(value) > LARGEST_KEY ? copysign(LARGEST_KEY, value) : value);
    put<i32>(items, present, i);
    present += i32(!isNaN(value));
  }
  sortPairs(keys, items, present, scratch);
  return present;
}

/** Replaces values by their ranks from 1. Ties share their average and NaN stays. Returns how many were ranked. */
export function averageRanks(values: usize, count: i32, keys: usize, items: usize, scratch: usize): i32 {
  const present = sortValues(values, count, keys, items, scratch);
  for (let first = 0; first < present;) {
    let end = first + 1;
    while (end < present && at<f64>(keys, end) === at<f64>(keys, first)) end++;
    const rank = f64(first + end + 1) * 0.5;
    for (; first < end; first++) put<f64>(values, at<i32>(items, first), rank);
  }
  return present;
}

/**
 * For a range of groups: writes twice each value's average rank, or 0 for NaN, and each group's number of ranked values.
 * Values are f32 when `single` is set. `scratch` has 52 bytes for each of `room` rows, the most in any group.
 */
export function rankGroups(
  fromGroup: i32,
  toGroup: i32,
  offsets: usize,
  values: usize,
  single: bool,
  doubledRanks: usize,
  counts: usize,
  scratch: usize,
  room: usize,
): void {
  for (let group = fromGroup; group < toGroup; group++) {
    const first = at<i32>(offsets, group);
    const rows = at<i32>(offsets, group + 1) - first;
    for (let i = 0; i < rows; i++) {
      put<f64>(scratch, i, floatAt(values, first + i, single));
    }
    put<i32>(counts, group, averageRanks(scratch, rows, scratch + 8 * room, scratch + 16 * room, scratch + 20 * room));
    for (let i = 0; i < rows; i++) put<i32>(doubledRanks, first + i, i32(2 * at<f64>(scratch, i)));
  }
}
