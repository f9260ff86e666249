// Pairs drawn at random go through the same loop: each partner is copied into a spare quad, and its pull back.
import { at, put } from "./access";
import { randomBits } from "./gradients";
import { DEPTH, GAIN, GRADIENT, HESSIAN, laneOf, pullPairs, QUAD_BYTES } from "./pair-loop";

/**
 * Draws each row's partners among the rows of another gain, and chains the pairs by their upper position.
 * `partners` lists the group by gain, three i32 an entry: the row, and where its ties start and end.
 * `chains` receives a first link for each position, then each row's position, then the links as (lower, next).
 */
export function drawPairs(
  order: usize,
  rows: i32,
  partners: usize,
  draws: i32,
  seed: u32,
  first: i32,
  chains: usize,
): void {
  const positions = chains + (usize(rows) << 2);
  for (let position = 0; position < rows; position++) {
    put<i32>(positions, at<i32>(order, position), position);
    put<i32>(chains, position, -1);
  }
  for (let entry = 0, link = 2 * rows; entry < rows; entry++) {
    const own = partners + usize(entry) * 12;
    const ties = at<i32>(own, 2) - at<i32>(own, 1);
    for (let draw = 0; draw < draws && ties < rows; draw++, link += 2) {
      let other = i32(((inline.always(randomBits(seed + draw, first + entry)) >> 32) * u64(rows - ties)) >> 32);
      other += ties & -i32(other >= at<i32>(own, 1));
      const mine = at<i32>(positions, at<i32>(own, 0));
      const theirs = at<i32>(positions, load<i32>(partners + usize(other) * 12));
      put<i32>(chains, link, max(mine, theirs));
      put<i32>(chains, link + 1, at<i32>(chains, min(mine, theirs)));
      put<i32>(chains, min(mine, theirs), link);
    }
  }
}

/** Pulls the pairs whose upper row is at `position`. `spare` is a quad. */
export function pullDrawnPairs(
  quads: usize,
  position: i32,
  origin: f32,
  chains: usize,
  spare: usize,
  constants: usize,
  signOnly: bool,
): void {
  for (let link = at<i32>(chains, position); link >= 0; link = at<i32>(chains, link + 1)) {
    const lower = laneOf(quads, at<i32>(chains, link));
    for (let field = GAIN; field <= HESSIAN; field += 16) v128.store(spare + field, v128.load32_splat(lower + field));
    v128.store(spare, v128.load32_lane(lower, f32x4.splat(Infinity), 0, DEPTH), DEPTH);
    const upper = laneOf(quads, position);
    pullPairs(upper, origin, upper, -Infinity, spare, spare + QUAD_BYTES, constants, signOnly);
    store<f32>(lower, load<f32>(spare, GRADIENT), GRADIENT);
    store<f32>(lower, load<f32>(spare, HESSIAN), HESSIAN);
  }
}
