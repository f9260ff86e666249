// Rows do not walk the tree. Its splits are replayed in the order that they were made, on sixteen rows a vector:
// split k moves the rows of one leaf that lie above its threshold to leaf k + 1. That has no branch and no gather.
import { at, put } from "./access";
import { BLOCK_ROWS, NODE_BYTES } from "./layout";

function replay(leaves: v128, bins: v128, shift: v128, threshold: v128, divided: v128, created: v128): v128 {
  const moves = v128.and(i8x16.gt_s(i8x16.add(bins, shift), threshold), i8x16.eq(leaves, divided));
  return i8x16.max_u(leaves, v128.and(moves, created));
}

function findLeaves(nodes: usize, splits: i32, row: usize, target: usize): void {
  const signBit = i8x16.splat(-128);
  const one = i8x16.splat(1);
  let created = i8x16.splat(0);
  let first = created;
  let second = created;
  let third = created;
  let fourth = created;
  const end = nodes + splits * NODE_BYTES;
  do {
    const bins = load<u32>(nodes) + row;
    const shift = v128.xor(v128.load8_splat(nodes, 4), signBit);
    const threshold = v128.xor(v128.load8_splat(nodes, 5), signBit);
    const divided = v128.load8_splat(nodes, 6);
    created = i8x16.add(created, one);
    first = inline.always(replay(first, v128.load(bins), shift, threshold, divided, created));
    second = inline.always(replay(second, v128.load(bins, 16), shift, threshold, divided, created));
    third = inline.always(replay(third, v128.load(bins, 32), shift, threshold, divided, created));
    fourth = inline.always(replay(fourth, v128.load(bins, 48), shift, threshold, divided, created));
    nodes += NODE_BYTES;
  } while (nodes < end);
  v128.store(target, first);
  v128.store(target, second, 16);
  v128.store(target, third, 32);
  v128.store(target, fourth, 48);
}

function twoValues(values: usize, leaves: usize): v128 {
  const first = v128.load64_zero(values + (usize(load<u8>(leaves)) << 3));
  return v128.load64_lane(values + (usize(load<u8>(leaves, 1)) << 3), first, 1);
}

// A leaf's number must fit a byte to be replayed; larger trees are walked.
function walk(nodes: usize, row: usize): i32 {
  let next = 0;
  do {
    const node = nodes + next * NODE_BYTES;
    const bin = (u32(load<u8>(load<u32>(node) + row)) + load<u8>(node, 4)) & 255;
    next = at<i32>(node + 8, i32(bin > load<u8>(node, 5)));
  } while (next >= 0);
  return ~next;
}

/** Adds the trees' values to the scores. A tree is its number of splits in NODE_BYTES, its nodes, then its values. */
export function applyTrees(from: i32, to: i32, trees: usize, treeCount: i32, scores: usize, scratch: usize): void {
  for (let block = from; block < to; block += BLOCK_ROWS) {
    const rows = min(BLOCK_ROWS, to - block);
    const blockScores = scores + (usize(block) << 3);
    for (let tree = trees, index = 0; index < treeCount; index++) {
      const splits = load<i32>(tree);
      const nodes = tree + NODE_BYTES;
      const values = nodes + splits * NODE_BYTES;
      tree = values + (splits + 1) * 8;
      if (splits === 0 || splits > 255) {
        for (let i = 0; i < rows; i++) {
          put<f64>(blockScores, i, at<f64>(blockScores, i) + at<f64>(values, splits ? walk(nodes, block + i) : 0));
        }
        continue;
      }
      for (let i = 0; i < rows; i += 64) findLeaves(nodes, splits, block + i, scratch + i);
      for (let leaves = scratch, score = blockScores; leaves < scratch + rows; leaves += 4, score += 32) {
        v128.store(score, f64x2.add(v128.load(score), inline.always(twoValues(values, leaves))));
        v128.store(score, f64x2.add(v128.load(score, 16), inline.always(twoValues(values, leaves + 2))), 16);
      }
    }
  }
}
