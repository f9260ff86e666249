/** A figure for any day of one stock's series, from that day and earlier ones. */
export type Daily = (day: number) => number;

/** Arrays that are used again for each stock. Fresh ones cost more than the arithmetic done in them. */
export class Scratch {
  private readonly arrays: Float64Array[] = [];
  private used = 0;

  /** An array with leftover contents, good until the next `reset`. */
  take(length: number): Float64Array {
    if (!(this.arrays[this.used]?.length >= length)) this.arrays[this.used] = new Float64Array(2 * length);
    return this.arrays[this.used++].subarray(0, length);
  }

  /** The product of two series, day by day. */
  times(left: Float64Array, right: Float64Array): Float64Array {
    const product = this.take(left.length);
    for (let day = 0; day < left.length; day++) product[day] = left[day] * right[day];
    return product;
  }

  reset(): void {
    this.used = 0;
  }
}

/** Running totals that skip NaN, from which any trailing window's mean costs one subtraction. */
export class Totals {
  private readonly sums: Float64Array;
  private readonly counts: Float64Array;

  constructor(values: Float64Array, scratch: Scratch) {
    const sums = (this.sums = scratch.take(values.length + 1));
    const counts = (this.counts = scratch.take(values.length + 1));
    sums[0] = counts[0] = 0;
    for (let day = 0, sum = 0, count = 0; day < values.length; day++) {
      if (Number.isFinite(values[day])) {
        sum += values[day];
        count++;
      }
      sums[day + 1] = sum;
      counts[day + 1] = count;
    }
  }

  /** How many of the `window` days up to `day` have a value. */
  count(day: number, window: number): number {
    return this.counts[day + 1] - this.counts[Math.max(0, day + 1 - window)];
  }

  /** Their mean, or NaN unless more than `least` have a value. */
  mean(day: number, window: number, least = window >> 1): number {
    const count = this.count(day, window);
    return count > least ? (this.sums[day + 1] - this.sums[Math.max(0, day + 1 - window)]) / count : NaN;
  }
}

/** Trailing means and spreads of one series. */
export class Moments {
  readonly values: Totals;
  private readonly squares: Totals;

  constructor(values: Float64Array, scratch: Scratch) {
    this.values = new Totals(values, scratch);
    this.squares = new Totals(scratch.times(values, values), scratch);
  }

  /** The variance, with divisor n. */
  variance(day: number, window: number, least = window >> 1): number {
    const mean = this.values.mean(day, window, least);
    return Math.max(0, this.squares.mean(day, window, least) - mean * mean);
  }

  /** The standard deviation, with divisor n - 1. */
  deviation(day: number, window: number, least = window >> 1): number {
    const count = this.values.count(day, window);
    return Math.sqrt((this.variance(day, window, least) * count) / (count - 1));
  }
}

/** The largest (`sign` 1) or smallest (-1) value of the trailing window. Ask for days in ascending order. */
export function extreme(values: Float64Array, window: number, sign: 1 | -1): Daily {
  let [best, bestDay, next] = [-Infinity, -1, 0];
  return (day) => {
    const first = Math.max(0, day + 1 - window);
    // The window is searched again only when its extreme has dropped out of it.
    if (bestDay < first) {
      best = -Infinity;
      next = first;
    }
    for (; next <= day; next++) {
      if (sign * values[next] >= best) {
        best = sign * values[next];
        bestDay = next;
      }
    }
    return sign * best;
  };
}
