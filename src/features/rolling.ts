/** A figure for any day of one stock's series, from that day and earlier ones. */
export type Daily = (day: number) => number;

/** Running totals that skip NaN, from which any trailing window's mean costs one subtraction. */
export class Totals {
  private readonly sums: Float64Array;
  private readonly counts: Int32Array;

  constructor(values: Float64Array) {
    const sums = (this.sums = new Float64Array(values.length + 1));
    const counts = (this.counts = new Int32Array(values.length + 1));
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

/** The product of two series, day by day. */
export function times(left: Float64Array, right: Float64Array): Float64Array {
  const product = new Float64Array(left.length);
  for (let day = 0; day < left.length; day++) product[day] = left[day] * right[day];
  return product;
}

/** Trailing means and spreads of one series. */
export class Moments extends Totals {
  readonly squares: Totals;

  constructor(values: Float64Array) {
    super(values);
    this.squares = new Totals(times(values, values));
  }

  /** The variance, with divisor n. */
  variance(day: number, window: number, least = window >> 1): number {
    const mean = this.mean(day, window, least);
    return Math.max(0, this.squares.mean(day, window, least) - mean * mean);
  }

  /** The standard deviation, with divisor n - 1. */
  deviation(day: number, window: number, least = window >> 1): number {
    const count = this.count(day, window);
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
