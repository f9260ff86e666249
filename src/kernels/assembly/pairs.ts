// Takes each group through the pair loop: sort by score, lay out in quads, pull, scale, and put back in row order.
import { at, put } from "./access";
import {
  DEPTH,
  DISCOUNT,
  EXPONENTIAL,
  GAIN,
  GRADIENT,
  HESSIAN,
  laneOf,
  quadOf,
  pullPairs,
  QUAD_BYTES,
  writeConstants,
} from "./pair-loop";
import { drawPairs, pullDrawnPairs } from "./random-pairs";
import { sortPairs } from "./sort";

const DISTANCE_FLOOR: f32 = 0.01;
/** Exponentials are taken again from a lower row once it falls this far, so that their ratios stay in range. */
const REBASE_AFTER: f64 = 5;

/** exp of four numbers to float precision, held between exp(-30), well above denormals, and 1. */
function exponential(exponents: v128): v128 {
  const powers = f32x4.mul(
    f32x4.pmin(f32x4.pmax(exponents, f32x4.splat(-30)), f32x4.splat(0)),
    f32x4.splat(Mathf.LOG2E),
  );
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
function rebase(quads: usize, keys: usize, top: i32, rows: i32, sigmoid: f32, byDistance: bool): void {
  const base = f64x2.splat(at<f64>(keys, top));
  const slope = f32x4.splat(-sigmoid);
  const kept = i32x4.splat(-i32(byDistance));
  let position = top & ~3;
  let quad = laneOf(quads, position);
  do {
    const first = f32x4.demote_f64x2_zero(f64x2.sub(v128.load(keys + (usize(position) << 3)), base));
    const second = f32x4.demote_f64x2_zero(f64x2.sub(v128.load(keys + (usize(position) << 3), 16), base));
    const depths = i32x4.shuffle(first, second, 0, 1, 4, 5);
    v128.store(quad, v128.and(depths, kept), DEPTH);
    v128.store(quad, inline.always(exponential(f32x4.mul(depths, slope))), EXPONENTIAL);
    position += 4;
    quad += QUAD_BYTES;
  } while (position < rows);
  for (position = top & ~3; position < top; position++) store<f32>(laneOf(quads, position), Infinity, DEPTH);
  for (position = rows; position & 3; position++) {
    store<f32>(laneOf(quads, position), Infinity, DEPTH);
    store<f32>(laneOf(quads, position), 1, EXPONENTIAL);
  }
}

function sortIntoQuads(
  quads: usize,
  keys: usize,
  order: usize,
  scores: usize,
  gains: usize,
  discounts: usize,
  rows: i32,
  scratch: usize,
): void {
  for (let row = 0, four = i32x4(0, 1, 2, 3); row < rows; row += 4, four = i32x4.add(four, i32x4.splat(4))) {
    const offset = usize(row) << 3;
    v128.store(keys + offset, f64x2.neg(v128.load(scores + offset)));
    v128.store(keys + offset, f64x2.neg(v128.load(scores + offset, 16)), 16);
    v128.store(order + (offset >> 1), four);
  }
  sortPairs(keys, order, rows, scratch);
  v128.store(order + (usize(rows) << 2), i32x4.splat(0));
  for (let position = 0, quad = quads; position < rows; position += 4, quad += QUAD_BYTES) {
    const four = order + (usize(position) << 2);
    let own = v128.load32_zero(gains + (load<u32>(four) << 2));
    own = v128.load32_lane(gains + (load<u32>(four, 4) << 2), own, 1);
    own = v128.load32_lane(gains + (load<u32>(four, 8) << 2), own, 2);
    v128.store(quad, v128.load32_lane(gains + (load<u32>(four, 12) << 2), own, 3), GAIN);
    v128.store(quad, v128.load(discounts + (usize(position) << 2)), DISCOUNT);
    v128.store(quad, f32x4.splat(0), GRADIENT);
    v128.store(quad, f32x4.splat(0), HESSIAN);
  }
}

/** Writes one field of the quads, times `scale`, in row order. */
function putBack(field: usize, order: usize, rows: i32, scale: f32, target: usize): void {
  const scales = f32x4.splat(scale);
  for (const end = order + (usize(rows & ~3) << 2); order < end; order += 16, field += QUAD_BYTES) {
    const values = f32x4.mul(v128.load(field), scales);
    const near = load<u64>(order) << 2;
    const far = load<u64>(order, 8) << 2;
    v128.store32_lane(target + usize(near), values, 0);
    v128.store32_lane(target + usize(near >> 32), values, 1);
    v128.store32_lane(target + usize(far), values, 2);
    v128.store32_lane(target + usize(far >> 32), values, 3);
  }
  for (let lane = 0; lane < (rows & 3); lane++) put<f32>(target, at<i32>(order, lane), at<f32>(field, lane) * scale);
}

/**
 * Gradients and hessians of a range of groups. With `partners` 0, takes every pair that has a row among the top
 * `pairs`; otherwise each row draws that many partners. `room` is a multiple of 8 that is at least 8 more than the
 * largest group; `scratch` has 100 bytes for each, and 8 more for each random pair.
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
  scratch: usize,
  room: usize,
  pairs: i32,
  seed: u32,
  sigmoid: f32,
  curvature: f32,
  signOnly: bool,
  normaliseDistance: bool,
  normaliseTotal: bool,
): void {
  const constants = scratch;
  const spare = constants + 64;
  const quads = spare + QUAD_BYTES;
  const keys = quads + (QUAD_BYTES / 4) * room;
  const order = keys + 8 * room;
  const working = order + 4 * room;
  writeConstants(constants);
  for (let group = fromGroup; group < toGroup; group++) {
    const first = at<i32>(offsets, group);
    const rows = at<i32>(offsets, group + 1) - first;
    if (rows === 0) continue;
    sortIntoQuads(
      quads,
      keys,
      order,
      scores + (usize(first) << 3),
      gains + (usize(first) << 2),
      discounts,
      rows,
      working,
    );
    if (partners) drawPairs(order, rows, partners + usize(first) * 12, pairs, seed, first, working);
    const byDistance = normaliseDistance && at<f64>(keys, 0) !== at<f64>(keys, rows - 1);
    const head = partners ? rows - 1 : min(pairs, rows - 1);
    const end = quadOf(quads, rows + 3);
    let base: f64 = -Infinity;
    let total: f64 = 0;
    for (let position = 0; position < head; position++) {
      if ((at<f64>(keys, position) - base) * sigmoid > REBASE_AFTER) {
        base = at<f64>(keys, position);
        rebase(quads, keys, position, rows, sigmoid, byDistance);
      }
      const upper = laneOf(quads, position);
      const floor = byDistance ? DISTANCE_FLOOR : 1;
      const origin = load<f32>(upper, DEPTH) - floor;
      // From here on this row is nobody's lower row, although it shares their quads.
      store<f32>(upper, Infinity, DEPTH);
      const from = quadOf(quads, position + 1);
      if (partners) {
        pullDrawnPairs(quads, position, origin, working, spare, constants, signOnly);
      } else if (position + 1 < head && (at<f64>(keys, position + 1) - base) * sigmoid <= REBASE_AFTER) {
        // Two rows share a pass. The second meets itself in it, in a pair that weighs nothing.
        const next = laneOf(quads, ++position);
        total += pullPairs(upper, origin, next, load<f32>(next, DEPTH) - floor, from, end, constants, signOnly);
        store<f32>(next, Infinity, DEPTH);
      } else total += pullPairs(upper, origin, upper, -Infinity, from, end, constants, signOnly);
    }
    total *= 2 * sigmoid;
    let scale: f64 = 1;
    if (normaliseTotal && partners) scale = 1 / f64(pairs);
    else if (normaliseTotal && total > 0) scale = (Math.log1p(total) * Math.LOG2E) / total;
    putBack(quads + GRADIENT, order, rows, f32(scale * sigmoid), gradients + (usize(first) << 2));
    putBack(quads + HESSIAN, order, rows, f32(scale * curvature), hessians + (usize(first) << 2));
  }
}
