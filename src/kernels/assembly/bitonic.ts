// Batcher's bitonic sort of i32, which has no branch to mispredict. The four lanes are four columns that are sorted side by
// side and merged last, so only three steps cross lanes. The result runs down the first column, then down the second, and so on.

/** Compares each vector of a block's first half with its mirror image in the second. */
function fold(values: usize, end: usize, block: usize): void {
  for (; values < end; values += block) {
    let low = values;
    let high = values + block - 32;
    do {
      const a = v128.load(low);
      const b = v128.load(low, 16);
      const c = v128.load(high);
      const d = v128.load(high, 16);
      v128.store(low, i32x4.min_s(a, d));
      v128.store(low, i32x4.min_s(b, c), 16);
      v128.store(high, i32x4.max_s(b, c));
      v128.store(high, i32x4.max_s(a, d), 16);
      low += 32;
      high -= 32;
    } while (low < high);
  }
}

/** Stores four vectors `step` bytes apart, after comparing the first with the third and the second with the fourth, and then neighbours. */
function storeMerged(target: usize, step: usize, a: v128, b: v128, c: v128, d: v128): void {
  const first = i32x4.min_s(a, c);
  const second = i32x4.min_s(b, d);
  const third = i32x4.max_s(a, c);
  const fourth = i32x4.max_s(b, d);
  v128.store(target, i32x4.min_s(first, second));
  v128.store(target + step, i32x4.max_s(first, second));
  v128.store(target + 2 * step, i32x4.min_s(third, fourth));
  v128.store(target + 3 * step, i32x4.max_s(third, fourth));
}

function sortFours(values: usize, end: usize): void {
  do {
    const a = v128.load(values);
    const b = v128.load(values, 16);
    const c = v128.load(values, 32);
    const d = v128.load(values, 48);
    inline.always(storeMerged(values, 16, i32x4.min_s(a, b), i32x4.max_s(a, b), i32x4.max_s(c, d), i32x4.min_s(c, d)));
    values += 64;
  } while (values < end);
}

/** Sorts blocks that rise and then fall, or the reverse. A pass makes two of Batcher's steps. */
function merge(values: usize, end: usize, block: usize): void {
  for (; block > 16; block >>= 2) {
    const step = max<usize>(block >> 2, 16);
    let offset: usize = 0;
    do {
      const first = values + offset;
      const a = v128.load(first);
      const b = v128.load(first + step);
      inline.always(storeMerged(first, step, a, b, v128.load(first + 2 * step), v128.load(first + 3 * step)));
      // The next offset in the first quarter of a block.
      offset = ((offset | (3 * step)) + 16) & ~(3 * step);
    } while (values + offset < end);
  }
}

/** The fold of each column with its neighbour, or when `isLast` of the first two with the other two. */
function foldColumns(low: usize, end: usize, isLast: bool): void {
  for (let high = end - 16; low < high; low += 16, high -= 16) {
    const own = v128.load(low);
    const far = v128.load(high);
    const other = isLast ? i32x4.shuffle(far, far, 3, 2, 1, 0) : i32x4.shuffle(far, far, 1, 0, 3, 2);
    const less = i32x4.min_s(own, other);
    const more = i32x4.max_s(own, other);
    v128.store(low, isLast ? orderPairs(i32x4.shuffle(less, more, 0, 1, 6, 7)) : i32x4.shuffle(less, more, 0, 5, 2, 7));
    v128.store(
      high,
      isLast ? orderPairs(i32x4.shuffle(less, more, 3, 2, 5, 4)) : i32x4.shuffle(less, more, 1, 4, 3, 6),
    );
  }
}

function orderPairs(lanes: v128): v128 {
  const other = i32x4.shuffle(lanes, lanes, 1, 0, 3, 2);
  return i32x4.shuffle(i32x4.min_s(lanes, other), i32x4.max_s(lanes, other), 0, 5, 2, 7);
}

/** `bytes` is a power of two, 64 or more. The values after the first `used` bytes are the greatest, and all alike. */
export function sortColumns(values: usize, used: usize, bytes: usize): void {
  sortFours(values, values + used);
  for (let block: usize = 128; block <= bytes; block <<= 1) {
    fold(values, values + used, block);
    merge(values, values + used, block >> 1);
  }
  inline.always(foldColumns(values, values + bytes, false));
  merge(values, values + bytes, bytes);
  inline.always(foldColumns(values, values + bytes, true));
  merge(values, values + bytes, bytes);
}
