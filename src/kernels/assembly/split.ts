// Wide histograms hold running totals, so a sibling is one subtraction, the admissible cuts are a range found by
// bisection, and the gains within it are computed two at a time with no dependence on each other.
import { at, put } from "./access";
import { drain, GRADIENTS } from "./histogram";
import { NARROW_BYTES, SPLIT_FIELDS, WIDE_BYTES } from "./layout";

/** Each lane plus the lanes before it. */
function runningTotal(lanes: v128): v128 {
  const zero = i32x4.splat(0);
  const pairs = i32x4.add(lanes, i32x4.shuffle(zero, lanes, 3, 4, 5, 6));
  return i32x4.add(pairs, i32x4.shuffle(zero, pairs, 2, 3, 4, 5));
}

// The rules of a tree, as f64 in the histogram's integer units.
const L1 = 0;
const L2 = 1;
const LEAST_WEIGHT = 2;
const LEAST_ROWS = 3;
const LIGHTGBM_ORDER = 4;

// Each slot of the feature table is three i32.
const BINS = 0;
const HAS_MISSING = 1;
const STARTS_AT_ZERO = 2;

/** How many of the first `count` ascending values are below `bound`. */
function countBelow<T>(values: usize, count: i32, bound: f64): i32 {
  if (count <= 0) return 0;
  let first = 0;
  while (count > 1) {
    const half = count >> 1;
    first += half & -i32(f64(at<T>(values, first + half - 1)) < bound);
    count -= half;
  }
  return first + i32(f64(at<T>(values, first)) < bound);
}

// LightGBM does not count rows. It takes each bin's share of the hessian as its share of the rows, rounded.
function estimateRows(wide: usize, bins: i32, rowsPerHessian: f64, counts: usize): void {
  const factor = f64x2.splat(rowsPerHessian);
  // Adding 2^52 rounds into the low bits; the nudge sends exact halves up.
  const nudge = f64x2.splat(1e-9);
  const rounder = f64x2.splat(4503599627370496.0);
  let before = f64x2.splat(0);
  let carried = i32x4.splat(0);
  let bin = 0;
  do {
    const first = v128.load(wide + (usize(bin) << 3));
    const second = v128.load(wide + (usize(bin) << 3), 16);
    const low = f64x2.mul(f64x2.sub(first, f64x2.shuffle(before, first, 1, 2)), factor);
    const high = f64x2.mul(f64x2.sub(second, f64x2.shuffle(first, second, 1, 2)), factor);
    const rounded = i32x4.shuffle(
      f64x2.add(f64x2.add(low, nudge), rounder),
      f64x2.add(f64x2.add(high, nudge), rounder),
      0,
      2,
      4,
      6,
    );
    const totals = i32x4.add(carried, inline.always(runningTotal(rounded)));
    v128.store(counts + (usize(bin) << 2), totals);
    carried = i32x4.shuffle(totals, totals, 3, 3, 3, 3);
    before = second;
    bin += 4;
  } while (bin < bins);
}

function shrunkSquare(gradients: v128, l1: v128, shrink: bool): v128 {
  const shrunk = shrink ? f64x2.pmax(f64x2.sub(f64x2.abs(gradients), l1), f64x2.splat(0)) : gradients;
  return f64x2.mul(shrunk, shrunk);
}

/** Writes the worth of both children for each cut from `first` to `last`, and returns the greatest. */
function scoreCuts(
  wide: usize,
  first: i32,
  last: i32,
  bins: i32,
  missingLeft: bool,
  rules: usize,
  worths: usize,
  shrink: bool,
): f64 {
  const kept = missingLeft ? bins - 1 : bins;
  const l1 = f64x2.splat(at<f64>(rules, L1));
  const l2 = at<f64>(rules, L2);
  const leftHessian = f64x2.splat(at<f64>(wide, bins) - at<f64>(wide, kept) + l2);
  const leftGradient = f64x2.splat(at<f64>(wide + GRADIENTS, bins) - at<f64>(wide + GRADIENTS, kept));
  const rightHessian = f64x2.splat(at<f64>(wide, kept) + l2);
  const rightGradient = f64x2.splat(at<f64>(wide + GRADIENTS, kept));
  let best = f64x2.splat(0);
  let latest = best;
  let offset = usize(first) << 3;
  do {
    best = f64x2.pmax(best, latest);
    const hessians = v128.load(wide + offset);
    const gradients = v128.load(wide + offset, GRADIENTS);
    const left = f64x2.add(leftHessian, hessians);
    const right = f64x2.sub(rightHessian, hessians);
    const leftSquare = inline.always(shrunkSquare(f64x2.add(leftGradient, gradients), l1, shrink));
    const rightSquare = inline.always(shrunkSquare(f64x2.sub(rightGradient, gradients), l1, shrink));
    latest = f64x2.div(f64x2.add(f64x2.mul(leftSquare, right), f64x2.mul(rightSquare, left)), f64x2.mul(left, right));
    v128.store(worths + offset, latest);
    offset += 16;
  } while (offset <= usize(last) << 3);
  // The last pair may reach one cut past the range.
  const tail = max(f64x2.extract_lane(latest, 0), at<f64>(worths, last));
  return max(tail, max(f64x2.extract_lane(best, 0), f64x2.extract_lane(best, 1)));
}

/** Tries every cut of one feature with missing values on one side, and records the best if it beats `split`. */
function scan(
  wide: usize,
  slot: i32,
  feature: usize,
  rows: f64,
  missingLeft: bool,
  rules: usize,
  split: usize,
  scratch: usize,
): void {
  const bins = at<i32>(feature, BINS);
  const cuts = missingLeft ? bins - 1 : bins;
  const hessian = at<f64>(wide, bins);
  const missingHessian = hessian - at<f64>(wide, cuts);
  const leastWeight = at<f64>(rules, LEAST_WEIGHT);
  let first = countBelow<f64>(wide, cuts, leastWeight - missingHessian);
  let last = countBelow<f64>(wide, cuts, hessian - missingHessian - leastWeight + 0.5) - 1;

  const leastRows = at<f64>(rules, LEAST_ROWS);
  if (leastRows > 0) {
    // LightGBM sums the side that it scans from and gives the other side the rest.
    const counted = missingLeft || at<i32>(feature, STARTS_AT_ZERO) !== 0;
    const rest = counted ? rows - f64(at<i32>(scratch, cuts)) : 0;
    first = max(first, countBelow<i32>(scratch, cuts, leastRows - rest));
    last = min(last, countBelow<i32>(scratch, cuts, rows - rest - leastRows + 0.5) - 1);
  }
  if (first > last) return;

  const worths = scratch + NARROW_BYTES;
  const worth =
    at<f64>(rules, L1) > 0
      ? inline.always(scoreCuts(wide, first, last, bins, missingLeft, rules, worths, true))
      : inline.always(scoreCuts(wide, first, last, bins, missingLeft, rules, worths, false));
  if (!(worth > at<f64>(split, 0))) return;
  // Among equal cuts the peers keep the first that they meet, and they scan from the side without the missing values.
  let bin = missingLeft ? last : first;
  while (at<f64>(worths, bin) !== worth) bin += missingLeft ? -1 : 1;
  put<f64>(split, 0, worth);
  put<f64>(split, 1, slot);
  put<f64>(split, 2, bin);
  put<f64>(split, 3, f64(missingLeft));
  put<f64>(split, 4, at<f64>(wide, bin) + missingHessian);
  put<f64>(
    split,
    5,
    at<f64>(wide + GRADIENTS, bin) + at<f64>(wide + GRADIENTS, bins) - at<f64>(wide + GRADIENTS, cuts),
  );
}

function searchFeature(
  wide: usize,
  slot: i32,
  feature: usize,
  rows: i32,
  rules: usize,
  split: usize,
  scratch: usize,
): void {
  const bins = at<i32>(feature, BINS);
  const hessian = at<f64>(wide, bins);
  put<f64>(split, 6, hessian);
  put<f64>(split, 7, at<f64>(wide + GRADIENTS, bins));
  if (rows === 0 || hessian === 0) return;
  if (at<f64>(rules, LEAST_ROWS) > 0) estimateRows(wide, bins + 1, f64(rows) / hessian, scratch);
  const leftFirst = at<f64>(rules, LIGHTGBM_ORDER) > 0;
  scan(wide, slot, feature, rows, leftFirst, rules, split, scratch);
  if (at<i32>(feature, HAS_MISSING)) scan(wide, slot, feature, rows, !leftFirst, rules, split, scratch);
}

/** Adds `sign` times one wide histogram to another. */
function addWide(target: usize, source: usize, bins: i32, sign: f64): void {
  const factor = f64x2.splat(sign);
  for (const end = target + (usize(bins) << 3); target < end; target += 16, source += 16) {
    v128.store(target, f64x2.add(v128.load(target), f64x2.mul(v128.load(source), factor)));
    v128.store(
      target,
      f64x2.add(v128.load(target, GRADIENTS), f64x2.mul(v128.load(source, GRADIENTS), factor)),
      GRADIENTS,
    );
  }
}

/**
 * For a range of this tree's features: collects every shard's sums into `built`, turns `parent` (when not 0) into the
 * sibling's histogram, and writes each leaf's best split. A leaf given 0 rows is not searched. `shards` lists the
 * address of each shard's narrow histogram and of its spill, or 0.
 */
export function findSplits(
  fromSlot: i32,
  toSlot: i32,
  featureTable: usize,
  shards: usize,
  shardCount: i32,
  built: usize,
  builtRows: i32,
  parent: usize,
  siblingRows: i32,
  rules: usize,
  splits: usize,
  scratch: usize,
): void {
  const siblingSplit = splits + SPLIT_FIELDS * 8;
  put<f64>(splits, 0, 0);
  put<f64>(siblingSplit, 0, 0);
  for (let slot = fromSlot; slot < toSlot; slot++) {
    const feature = featureTable + slot * 12;
    const bins = at<i32>(feature, BINS) + 1;
    const wide = built + slot * WIDE_BYTES;
    for (let shard = 0; shard < shardCount; shard++) {
      drain(at<u32>(shards, 2 * shard) + slot * NARROW_BYTES, bins, wide, shard > 0);
      const spill = at<u32>(shards, 2 * shard + 1);
      if (spill) addWide(wide, spill + slot * WIDE_BYTES, bins, 1);
    }
    searchFeature(wide, slot, feature, builtRows, rules, splits, scratch);
    if (!parent) continue;
    const sibling = parent + slot * WIDE_BYTES;
    addWide(sibling, wide, bins, -1);
    searchFeature(sibling, slot, feature, siblingRows, rules, siblingSplit, scratch);
  }
}
