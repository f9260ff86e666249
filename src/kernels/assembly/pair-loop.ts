// The one pair loop. A pair weighs (gain difference) x (discount difference); callers choose the gains and discounts.
// With a group sorted by score, the logistic of a pair is odds / (1 + odds), where odds = e_lower / e_upper: exp is
// taken once a row, and four pairs share one division. Rows lie four to a quad, with all their fields side by side, so
// the loop needs one pointer and every access is aligned.
import { sumLanes } from "./access";

export const GAIN = 0;
export const DISCOUNT = 16;
export const EXPONENTIAL = 32;
/** How far a row's score is below the base. Infinity gives its pairs no weight. */
export const DEPTH = 48;
export const GRADIENT = 64;
export const HESSIAN = 80;
const SHARE = 96;
export const QUAD_BYTES = 112;

export function quadOf(quads: usize, position: i32): usize {
  return quads + usize(position >> 2) * QUAD_BYTES;
}

/** The address from which a position's fields are found. */
export function laneOf(quads: usize, position: i32): usize {
  return quadOf(quads, position) + (usize(position & 3) << 2);
}

/** Writes each pair's weight over (1 + odds)^2 x distance. With `signOnly`, a weight is 1 whatever the gains and positions. */
function sharePairs(
  upper: usize,
  origin: v128,
  inverse: v128,
  one: v128,
  quad: usize,
  to: usize,
  signOnly: bool,
): void {
  const gain = v128.load32_splat(upper, GAIN);
  const discount = v128.load32_splat(upper, DISCOUNT);
  const minusOne = f32x4.neg(one);
  do {
    const sum = f32x4.add(f32x4.mul(v128.load(quad, EXPONENTIAL), inverse), one);
    const gap = f32x4.sub(gain, v128.load(quad, GAIN));
    const weight = signOnly
      ? f32x4.pmax(f32x4.pmin(gap, one), minusOne)
      : f32x4.mul(gap, f32x4.sub(discount, v128.load(quad, DISCOUNT)));
    const distance = f32x4.sub(v128.load(quad, DEPTH), origin);
    v128.store(quad, f32x4.div(weight, f32x4.mul(f32x4.mul(sum, sum), distance)), SHARE);
    quad += QUAD_BYTES;
  } while (quad < to);
}

/**
 * Pairs one row with the lower rows in the quads from `from` up to `to`, and returns the sum of the pulls. `origin` is
 * the row's own depth, less the least distance. It takes two passes, because the chain of one, from load to store, is
 * too long for the processor to overlap with the next.
 */
export function pullPairs(upper: usize, origin: f32, from: usize, to: usize, constants: usize, signOnly: bool): f32 {
  // Loaded, because the compiler would rebuild a literal in every pass.
  const one = v128.load(constants);
  const magnitude = v128.load(constants, 16);
  const inverse = f32x4.div(one, v128.load32_splat(upper, EXPONENTIAL));
  if (signOnly) inline.always(sharePairs(upper, f32x4.splat(origin), inverse, one, from, to, true));
  else inline.always(sharePairs(upper, f32x4.splat(origin), inverse, one, from, to, false));
  let pulled = f32x4.splat(0);
  let curved = pulled;
  let total = pulled;
  let quad = from;
  do {
    const odds = f32x4.mul(v128.load(quad, EXPONENTIAL), inverse);
    const share = v128.load(quad, SHARE);
    const curve = f32x4.mul(share, odds);
    // As odds <= 1, the smaller of the two is the right one for a pair in order (share > 0) and out of order.
    const pull = f32x4.mul(f32x4.add(odds, one), f32x4.pmin(share, curve));
    const hessian = v128.and(curve, magnitude);
    pulled = f32x4.add(pulled, pull);
    curved = f32x4.add(curved, hessian);
    total = f32x4.add(total, v128.and(pull, magnitude));
    v128.store(quad, f32x4.add(v128.load(quad, HESSIAN), hessian), HESSIAN);
    v128.store(quad, f32x4.add(v128.load(quad, GRADIENT), pull), GRADIENT);
    quad += QUAD_BYTES;
  } while (quad < to);
  store<f32>(upper, load<f32>(upper, GRADIENT) - inline.always(sumLanes(pulled)), GRADIENT);
  store<f32>(upper, load<f32>(upper, HESSIAN) + inline.always(sumLanes(curved)), HESSIAN);
  return inline.always(sumLanes(total));
}

/** Fills the 32 bytes that `pullPairs` reads as its constants. */
export function writeConstants(constants: usize): void {
  v128.store(constants, f32x4.splat(1));
  v128.store(constants, i32x4.splat(0x7fffffff), 16);
}
