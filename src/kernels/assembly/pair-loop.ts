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
/** For each of two upper rows, its share of the pair, and later its pull. */
const SHARE = 96;
const NEXT_SHARE = 112;
export const QUAD_BYTES = 128;

export function quadOf(quads: usize, position: i32): usize {
  return quads + usize(position >> 2) * QUAD_BYTES;
}

/** The address from which a position's fields are found. */
export function laneOf(quads: usize, position: i32): usize {
  return quadOf(quads, position) + (usize(position & 3) << 2);
}

/** A pair's weight over (1 + odds)^2 x distance. With `signOnly`, a weight is 1 whatever the gains and positions. */
function shareOf(odds: v128, gap: v128, drop: v128, distance: v128, one: v128, signOnly: bool): v128 {
  const sum = f32x4.add(odds, one);
  const weight = signOnly ? f32x4.pmax(f32x4.pmin(gap, one), f32x4.neg(one)) : f32x4.mul(gap, drop);
  return f32x4.div(weight, f32x4.mul(f32x4.mul(sum, sum), distance));
}

/** Writes the shares of two upper rows' pairs. */
function sharePairs(
  upper: usize,
  next: usize,
  origin: v128,
  nextOrigin: v128,
  inverse: v128,
  nextInverse: v128,
  one: v128,
  quad: usize,
  to: usize,
  signOnly: bool,
): void {
  const gain = v128.load32_splat(upper, GAIN);
  const nextGain = v128.load32_splat(next, GAIN);
  const discount = v128.load32_splat(upper, DISCOUNT);
  const nextDiscount = v128.load32_splat(next, DISCOUNT);
  do {
    const exponentials = v128.load(quad, EXPONENTIAL);
    const gains = v128.load(quad, GAIN);
    const discounts = v128.load(quad, DISCOUNT);
    const depths = v128.load(quad, DEPTH);
    let odds = f32x4.mul(exponentials, inverse);
    let gap = f32x4.sub(gain, gains);
    let drop = f32x4.sub(discount, discounts);
    v128.store(quad, inline.always(shareOf(odds, gap, drop, f32x4.sub(depths, origin), one, signOnly)), SHARE);
    odds = f32x4.mul(exponentials, nextInverse);
    gap = f32x4.sub(nextGain, gains);
    drop = f32x4.sub(nextDiscount, discounts);
    v128.store(quad, inline.always(shareOf(odds, gap, drop, f32x4.sub(depths, nextOrigin), one, signOnly)), NEXT_SHARE);
    quad += QUAD_BYTES;
  } while (quad < to);
}

/** As odds <= 1, the smaller of the two is the right one for a pair in order (share > 0) and out of order. */
function pullOf(odds: v128, share: v128, curve: v128, one: v128): v128 {
  return f32x4.mul(f32x4.add(odds, one), f32x4.pmin(share, curve));
}

/** One after the other, as one row a pass would. Other rounding grows other trees, and moves the textbook figures. */
function addTo(field: usize, first: v128, second: v128): void {
  v128.store(field, f32x4.add(f32x4.add(v128.load(field), first), second));
}

/** Gives an upper row its side of its pairs, and returns the sum of the pulls. */
function settle(upper: usize, pulled: v128, curved: v128, total: v128): f64 {
  store<f32>(upper, load<f32>(upper, GRADIENT) - inline.always(sumLanes(pulled)), GRADIENT);
  store<f32>(upper, load<f32>(upper, HESSIAN) + inline.always(sumLanes(curved)), HESSIAN);
  return inline.always(sumLanes(total));
}

/**
 * Pairs two rows with the lower rows in the quads from `from` up to `to`, and returns the sum of the pulls. An origin is a
 * row's own depth, less the least distance; minus infinity leaves the row out. It takes three passes: the chain of one, from
 * load to store, is too long for the processor to overlap with the next, and its sums are too many for the registers.
 */
export function pullPairs(
  upper: usize,
  origin: f32,
  next: usize,
  nextOrigin: f32,
  from: usize,
  to: usize,
  constants: usize,
  signOnly: bool,
): f64 {
  // Loaded, because the compiler would rebuild a literal in every pass.
  const one = v128.load(constants);
  const magnitude = v128.load(constants, 16);
  const inverse = f32x4.div(one, v128.load32_splat(upper, EXPONENTIAL));
  const nextInverse = f32x4.div(one, v128.load32_splat(next, EXPONENTIAL));
  const origins = f32x4.splat(origin);
  const nextOrigins = f32x4.splat(nextOrigin);
  // The compiler would merge the arms of an if and an else into one loop that has the choice to make.
  if (signOnly) inline.always(sharePairs(upper, next, origins, nextOrigins, inverse, nextInverse, one, from, to, true));
  if (!signOnly) {
    inline.always(sharePairs(upper, next, origins, nextOrigins, inverse, nextInverse, one, from, to, false));
  }
  const zero = f32x4.splat(0);
  let curved = zero;
  let nextCurved = zero;
  let quad = from;
  do {
    const exponentials = v128.load(quad, EXPONENTIAL);
    const odds = f32x4.mul(exponentials, inverse);
    const nextOdds = f32x4.mul(exponentials, nextInverse);
    const share = v128.load(quad, SHARE);
    const nextShare = v128.load(quad, NEXT_SHARE);
    const curve = f32x4.mul(share, odds);
    const nextCurve = f32x4.mul(nextShare, nextOdds);
    const hessian = v128.and(curve, magnitude);
    const nextHessian = v128.and(nextCurve, magnitude);
    inline.always(addTo(quad + HESSIAN, hessian, nextHessian));
    curved = f32x4.add(curved, hessian);
    nextCurved = f32x4.add(nextCurved, nextHessian);
    const pull = inline.always(pullOf(odds, share, curve, one));
    const nextPull = inline.always(pullOf(nextOdds, nextShare, nextCurve, one));
    v128.store(quad, pull, SHARE);
    v128.store(quad, nextPull, NEXT_SHARE);
    quad += QUAD_BYTES;
  } while (quad < to);
  let pulled = zero;
  let nextPulled = zero;
  let total = zero;
  let nextTotal = zero;
  quad = from;
  do {
    const pull = v128.load(quad, SHARE);
    const nextPull = v128.load(quad, NEXT_SHARE);
    inline.always(addTo(quad + GRADIENT, pull, nextPull));
    pulled = f32x4.add(pulled, pull);
    nextPulled = f32x4.add(nextPulled, nextPull);
    total = f32x4.add(total, v128.and(pull, magnitude));
    nextTotal = f32x4.add(nextTotal, v128.and(nextPull, magnitude));
    quad += QUAD_BYTES;
  } while (quad < to);
  return (
    inline.always(settle(upper, pulled, curved, total)) + inline.always(settle(next, nextPulled, nextCurved, nextTotal))
  );
}

/** Fills the 32 bytes that `pullPairs` reads as its constants. */
export function writeConstants(constants: usize): void {
  v128.store(constants, f32x4.splat(1));
  v128.store(constants, i32x4.splat(0x7fffffff), 16);
}
