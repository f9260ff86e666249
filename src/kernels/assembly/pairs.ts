// The one pair loop. A pair weighs (gain difference) x (discount difference); callers choose the gains and discounts.
// With a group sorted by score, the logistic of a pair is odds / (1 + odds), where odds = e_lower / e_upper: exp is
// taken once a row, and four pairs share one division.
import { at, put, sumLanes } from "./access";
import { randomBits } from "./gradients";
import { sortPairs } from "./sort";

const DISTANCE_FLOOR: f32 = 0.01;
/** Exponentials are taken again from a lower row once it falls this far, so that their ratios stay in range. */
const REBASE_AFTER: f64 = 5;

// The columns of one sorted group, which are `stride` bytes apart.
const GAINS = 0;
const EXPONENTIALS = 1;
const DEPTHS = 2;
const GRADIENTS = 3;
const HESSIANS = 4;
const ORDER = 5;
const KEYS = 6;
const SPARE = 8;

/** exp of four numbers that are at most 0, to float precision; it stops falling at exp(-30), well above denormals. */
function exponential(exponents: v128): v128 {
  const powers = f32x4.mul(f32x4.pmax(exponents, f32x4.splat(-30)), f32x4.splat(Mathf.LOG2E));
  const rounder = f32x4.splat(12582912);
  const shifted = f32x4.add(powers, rounder);
  const rest = f32x4.mul(f32x4.sub(powers, f32x4.sub(shifted, rounder)), f32x4.splat(Mathf.LN2));
  let series = f32x4.add(f32x4.splat(1.0 / 120), f32x4.mul(rest, f32x4.splat(1.0 / 720)));
  series = f32x4.add(f32x4.splat(1.0 / 24), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1.0 / 6), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(0.5), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(1), f32x4.mul(rest, series));
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

/** Measures the rows from `top` down against that row: how far below it they are, and the exponential of that. */
function rebase(group: usize, stride: usize, top: i32, rows: i32, sigmoid: f32, byDistance: bool): void {
  const keys = group + KEYS * stride;
  const base = f64x2.splat(at<f64>(keys, top));
  const slope = f32x4.splat(-sigmoid);
  const kept = i32x4.splat(-i32(byDistance));
  for (let offset = usize(top) << 2; offset < usize(rows) << 2; offset += 16) {
    const first = f32x4.demote_f64x2_zero(f64x2.sub(v128.load(keys + offset * 2), base));
    const second = f32x4.demote_f64x2_zero(f64x2.sub(v128.load(keys + offset * 2, 16), base));
    const depths = i32x4.shuffle(first, second, 0, 1, 4, 5);
    v128.store(group + DEPTHS * stride + offset, v128.and(depths, kept));
    v128.store(group + EXPONENTIALS * stride + offset, inline.always(exponential(f32x4.mul(depths, slope))));
  }
  // Lanes past the last row are infinitely far away, which gives their pairs no weight.
  v128.store(group + DEPTHS * stride + (usize(rows) << 2), f32x4.splat(Infinity));
  v128.store(group + EXPONENTIALS * stride + (usize(rows) << 2), f32x4.splat(1));
}

/**
 * Pairs the row at `upper` with the rows from `from` up to `to`, which lie below it, four at a time; only the lanes in
 * `lanes` count. Returns the sum of the pulls. With `signOnly`, a pair weighs 1 whatever its gains and positions.
 */
function pullPairs(
  group: usize,
  stride: usize,
  discounts: usize,
  upper: i32,
  from: i32,
  to: i32,
  lanes: v128,
  floor: f32,
  signOnly: bool,
): f32 {
  const gains = group + GAINS * stride;
  const exponentials = group + EXPONENTIALS * stride;
  const depths = group + DEPTHS * stride;
  const gradients = group + GRADIENTS * stride;
  const hessians = group + HESSIANS * stride;
  const one = f32x4.splat(1);
  const minusOne = f32x4.splat(-1);
  const gain = f32x4.splat(at<f32>(gains, upper));
  const discount = f32x4.splat(at<f32>(discounts, upper));
  const inverse = f32x4.splat(1 / at<f32>(exponentials, upper));
  const origin = f32x4.splat(at<f32>(depths, upper) - floor);
  let pulled = f32x4.splat(0);
  let curved = pulled;
  let total = pulled;
  for (let offset = usize(from) << 2, end = usize(to) << 2; offset < end; offset += 16) {
    const gap = f32x4.sub(gain, v128.load(gains + offset));
    const weight = signOnly
      ? f32x4.pmax(f32x4.pmin(gap, one), minusOne)
      : f32x4.mul(gap, f32x4.sub(discount, v128.load(discounts + offset)));
    const odds = f32x4.mul(v128.load(exponentials + offset), inverse);
    const sum = f32x4.add(odds, one);
    const distance = f32x4.sub(v128.load(depths + offset), origin);
    const share = f32x4.div(v128.and(weight, lanes), f32x4.mul(f32x4.mul(sum, sum), distance));
    const curve = f32x4.mul(share, odds);
    // As odds <= 1, the smaller of the two is the right one for a pair in order (share > 0) and out of order.
    const pull = f32x4.mul(sum, f32x4.pmin(share, curve));
    const hessian = f32x4.abs(curve);
    pulled = f32x4.add(pulled, pull);
    curved = f32x4.add(curved, hessian);
    total = f32x4.add(total, f32x4.abs(pull));
    v128.store(gradients + offset, f32x4.add(v128.load(gradients + offset), pull));
    v128.store(hessians + offset, f32x4.add(v128.load(hessians + offset), hessian));
  }
  put<f32>(gradients, upper, at<f32>(gradients, upper) - inline.always(sumLanes(pulled)));
  put<f32>(hessians, upper, at<f32>(hessians, upper) + inline.always(sumLanes(curved)));
  return inline.always(sumLanes(total));
}

/** Draws each row's partners among the rows of another gain, and chains the pairs by their upper position. */
function drawPairs(group: usize, stride: usize, first: i32, rows: i32, partners: usize, draws: i32, seed: u32): void {
  const positions = group + SPARE * stride;
  const heads = positions + stride;
  const links = heads + stride;
  for (let position = 0; position < rows; position++) {
    put<i32>(positions, at<i32>(group + ORDER * stride, position), position);
    put<i32>(heads, position, -1);
  }
  // `partners` lists each group by gain, three i32 an entry: the row, and where its ties start and end.
  for (let entry = 0, link = 0; entry < rows; entry++) {
    const own = partners + usize(first + entry) * 12;
    const ties = at<i32>(own, 2) - at<i32>(own, 1);
    for (let draw = 0; draw < draws && ties < rows; draw++, link += 2) {
      let other = i32(((inline.always(randomBits(seed + draw, first + entry)) >> 32) * u64(rows - ties)) >> 32);
      other += ties & -i32(other >= at<i32>(own, 1));
      const mine = at<i32>(positions, at<i32>(own, 0));
      const theirs = at<i32>(positions, load<i32>(partners + usize(first + other) * 12));
      put<i32>(links, link, max(mine, theirs));
      put<i32>(links, link + 1, at<i32>(heads, min(mine, theirs)));
      put<i32>(heads, min(mine, theirs), link);
    }
  }
}

function sortByScore(group: usize, stride: usize, scores: usize, gains: usize, rows: i32): void {
  const keys = group + KEYS * stride;
  const order = group + ORDER * stride;
  for (let row = 0; row < rows; row++) {
    put<f64>(keys, row, -at<f64>(scores, row));
    put<i32>(order, row, row);
  }
  sortPairs(keys, order, rows, group + SPARE * stride);
  for (let position = 0; position < rows; position++) {
    put<f32>(group + GAINS * stride, position, at<f32>(gains, at<i32>(order, position)));
  }
  const zero = f32x4.splat(0);
  v128.store(group + GAINS * stride + (usize(rows) << 2), zero);
  for (let offset: usize = 0; offset < usize(rows + 4) << 2; offset += 16) {
    v128.store(group + GRADIENTS * stride + offset, zero);
    v128.store(group + HESSIANS * stride + offset, zero);
  }
}

/**
 * Gradients and hessians of a range of groups. With `partners` 0, takes every pair that has a row among the top
 * `pairs`; otherwise each row draws that many partners. `stride` is four bytes a row of the largest group, plus 32.
 */
export function pairGradients(
  fromGroup: i32,
  toGroup: i32,
  offsets: usize,
  scores: usize,
  gains: usize,
  discounts: usize,
  partners: usize,
  gradients: usize,
  hessians: usize,
  group: usize,
  stride: usize,
  pairs: i32,
  seed: u32,
  sigmoid: f32,
  curvature: f32,
  signOnly: bool,
  normaliseDistance: bool,
  normaliseTotal: bool,
): void {
  const keys = group + KEYS * stride;
  const everyLane = i32x4.splat(-1);
  const firstLane = i32x4(-1, 0, 0, 0);
  for (let index = fromGroup; index < toGroup; index++) {
    const first = at<i32>(offsets, index);
    const rows = at<i32>(offsets, index + 1) - first;
    if (rows === 0) continue;
    sortByScore(group, stride, scores + (usize(first) << 3), gains + (usize(first) << 2), rows);
    if (partners) drawPairs(group, stride, first, rows, partners, pairs, seed);
    const byDistance = normaliseDistance && at<f64>(keys, 0) !== at<f64>(keys, rows - 1);
    const floor: f32 = byDistance ? DISTANCE_FLOOR : 1;
    const head = partners ? rows - 1 : min(pairs, rows - 1);
    let base: f64 = -Infinity;
    let total: f64 = 0;
    for (let upper = 0; upper < head; upper++) {
      if ((at<f64>(keys, upper) - base) * sigmoid > REBASE_AFTER) {
        base = at<f64>(keys, upper);
        rebase(group, stride, upper, rows, sigmoid, byDistance);
      }
      if (partners) {
        const links = group + (SPARE + 2) * stride;
        for (let link = at<i32>(links - stride, upper); link >= 0; link = at<i32>(links, link + 1)) {
          const lower = at<i32>(links, link);
          pullPairs(group, stride, discounts, upper, lower, lower + 1, firstLane, floor, signOnly);
        }
      } else if (signOnly) {
        total += inline.always(pullPairs(group, stride, discounts, upper, upper + 1, rows, everyLane, floor, true));
      } else {
        total += inline.always(pullPairs(group, stride, discounts, upper, upper + 1, rows, everyLane, floor, false));
      }
    }
    total *= 2 * sigmoid;
    let scale: f64 = 1;
    if (normaliseTotal && partners) scale = 1 / f64(pairs);
    else if (normaliseTotal && total > 0) scale = (Math.log1p(total) * Math.LOG2E) / total;
    for (let position = 0; position < rows; position++) {
      const row = first + at<i32>(group + ORDER * stride, position);
      put<f32>(gradients, row, at<f32>(group + GRADIENTS * stride, position) * f32(scale * sigmoid));
      put<f32>(hessians, row, at<f32>(group + HESSIANS * stride, position) * f32(scale * curvature));
    }
  }
}
