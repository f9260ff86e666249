/** Numbers in a typed or a plain array. NaN is a missing value. */
export type Numbers = Float64Array | Float32Array | Int32Array | Int16Array | Uint8Array | readonly number[];

/** Arrays of up to an eighth of this many numbers are cut from one slab. */
const SLAB_LENGTH = 32_768;
let slab = new ArrayBuffer(0);
let slabUsed = 0;

/**
 * A new array, several times sooner than from the constructor, which asks the system for each. It keeps its whole slab alive,
 * so it suits one date's working values, and not what is kept.
 */
export function zeros(length: number): Float64Array {
  if (8 * length > SLAB_LENGTH) return new Float64Array(length);
  if (slabUsed + 8 * length > slab.byteLength) [slab, slabUsed] = [new ArrayBuffer(8 * SLAB_LENGTH), 0];
  slabUsed += 8 * length;
  return new Float64Array(slab, slabUsed - 8 * length, length);
}

export function copyOf(values: Numbers): Float64Array {
  const copy = zeros(values.length);
  copy.set(values);
  return copy;
}

/** A loop that meets many types of array is several times slower than a copy and a loop that meets one. */
export function doubles(values: Numbers): Float64Array {
  return values instanceof Float64Array ? values : copyOf(values);
}

/** The values from `from` up to `to`, without a copy where the array is typed. */
export function part(values: Numbers, from: number, to: number): Numbers {
  return "subarray" in values ? values.subarray(from, to) : values.slice(from, to);
}

/** The whole numbers from `from` up to, not including, `to`. */
export function range(from: number, to: number): number[] {
  return Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index);
}

// Ranks have a loop of their own for the same reason, as they are too many to copy.
function widenRanks(values: Int16Array, rows: Int32Array, target: Float64Array): void {
  for (let index = 0; index < rows.length; index++) target[index] = values[rows[index]];
}

/** Whether rows that ascend have no gap. */
export function areConsecutive(rows: Int32Array): boolean {
  return rows.length > 0 && rows[rows.length - 1] - rows[0] === rows.length - 1;
}

/** Copies the values at `rows`, which ascend, into `target`. */
export function copyRows(values: Numbers, rows: Int32Array, target: Float64Array | Float32Array): void {
  if (areConsecutive(rows)) {
    target.set(part(values, rows[0], rows[0] + rows.length));
  } else if (values instanceof Int16Array) {
    widenRanks(values, rows, target as Float64Array);
  } else {
    for (let index = 0; index < rows.length; index++) target[index] = values[rows[index]];
  }
}

/** The values at `rows`, which ascend. */
export function gather(values: Numbers, rows: Int32Array, target: Float64Array = zeros(rows.length)): Float64Array {
  copyRows(values, rows, target);
  return target;
}

/** Every row from `from` up to `to` that passes the test, in order. */
export function rowsWhere(from: number, to: number, test: (row: number) => boolean = () => true): Int32Array {
  const rows = new Int32Array(to - from);
  let count = 0;
  for (let row = from; row < to; row++) if (test(row)) rows[count++] = row;
  return rows.subarray(0, count);
}

/** Where each group starts, and where the last one ends. */
export function offsetsOf(sizes: Numbers): Int32Array {
  const offsets = new Int32Array(sizes.length + 1);
  for (let group = 0; group < sizes.length; group++) offsets[group + 1] = offsets[group] + sizes[group];
  return offsets;
}

export function largestGroup(offsets: Int32Array): number {
  let largest = 0;
  for (let group = 1; group < offsets.length; group++) largest = Math.max(largest, offsets[group] - offsets[group - 1]);
  return largest;
}

/** Transforms each group's values apart from the others. Offsets may start past 0; the result starts at the first. */
export function byGroup(
  values: Numbers,
  offsets: Int32Array,
  transform: (group: Numbers, index: number) => Numbers,
): Float64Array {
  const result = new Float64Array(offsets[offsets.length - 1] - offsets[0]);
  for (let group = 0; group + 1 < offsets.length; group++) {
    result.set(transform(part(values, offsets[group], offsets[group + 1]), group), offsets[group] - offsets[0]);
  }
  return result;
}

export function clamp(value: number, low: number, high: number): number {
  return value < low ? low : value > high ? high : value;
}

/** The C library keeps freed blocks of up to this size for itself, and gives larger ones back to the system. */
const LARGEST_KEPT_BYTES = 2 ** 25;

/** Zeros in memory that worker threads can read without a copy. */
export function sharedArray<Typed>(
  type: {
    new (buffer: SharedArrayBuffer, byteOffset: number, length: number): Typed;
    readonly BYTES_PER_ELEMENT: number;
  },
  length: number,
): Typed {
  const bytes = length * type.BYTES_PER_ELEMENT;
  // A large panel's columns fall just under that size, and would stay resident once freed. Pages that are never touched cost nothing.
  return new type(
    new SharedArrayBuffer(bytes > LARGEST_KEPT_BYTES / 2 ? Math.max(bytes, LARGEST_KEPT_BYTES + 1) : bytes),
    0,
    length,
  );
}

export function dot(one: Numbers, other: Numbers): number {
  const first = doubles(one);
  const second = doubles(other);
  let total = 0;
  for (let index = 0; index < first.length; index++) total += first[index] * second[index];
  return total;
}

export function absoluteSum(values: Float64Array): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += Math.abs(values[index]);
  return total;
}

/** Adds `factor` times `values` to `target`. */
export function addScaled(target: Float64Array, given: Numbers, factor: number): Float64Array {
  const values = doubles(given);
  for (let index = 0; index < target.length; index++) target[index] += factor * values[index];
  return target;
}

export function scaled(values: Numbers, factor: number): Float64Array {
  return addScaled(zeros(values.length), values, factor);
}

/** The values of a function at 0, 1 and so on. Several times faster than a typed array's own `from` or `map`. */
export function tabulate(length: number, valueAt: (index: number) => number): Float64Array {
  const values = zeros(length);
  for (let index = 0; index < length; index++) values[index] = valueAt(index);
  return values;
}

/** The values where the mask is not 0, and NaN elsewhere. */
export function masked(values: Numbers, mask: Uint8Array): Float64Array {
  const kept = copyOf(values);
  for (let index = 0; index < kept.length; index++) if (!mask[index]) kept[index] = NaN;
  return kept;
}

/** 1 for each value that is not missing. */
export function presence(values: Float64Array): Uint8Array {
  const mask = new Uint8Array(values.length);
  for (let index = 0; index < mask.length; index++) if (!Number.isNaN(values[index])) mask[index] = 1;
  return mask;
}

/** The array in memory that worker threads can read, which is itself if it lies there already. */
export function shared<Typed extends Exclude<Numbers, readonly number[]>>(values: Typed): Typed {
  if (values.buffer instanceof SharedArrayBuffer) return values;
  const copy = sharedArray(values.constructor as Parameters<typeof sharedArray<Typed>>[0], values.length);
  copy.set(values);
  return copy;
}

export function mapValues<Key, From, To>(map: ReadonlyMap<Key, From>, change: (value: From) => To): Map<Key, To> {
  return new Map(Array.from(map, ([key, value]) => [key, change(value)]));
}

export function withoutUndefined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

/** The position of the last of some ascending values that is at most `bound`, among those from `from` up to `to`; `from` - 1 if none is. */
export function lastAtOrBefore(values: ArrayLike<number>, bound: number, from = 0, to = values.length): number {
  let low = from - 1;
  for (let high = to; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (values[middle] <= bound) low = middle;
    else high = middle;
  }
  return low;
}
