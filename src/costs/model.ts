import { copyOf, type Numbers, tabulate, zeros } from "../numeric/arrays.ts";
import { countPresent } from "../numeric/moments.ts";
import { quantiles } from "../numeric/ranks.ts";
import type { NumberColumn } from "../table/column.ts";

/** What trading costs. With none of these, each stock pays its own estimated costs where the panel has them. */
export interface CostSettings {
  /** A flat cost a side in basis points, in place of the estimates. 10 where a panel has nothing to estimate from. */
  readonly costBp?: number;
  /** The part of each stock's estimated cost that is commission and tax, in basis points; 5 by default. */
  readonly feeBp?: number;
  /** The yearly fee on short positions in basis points, where no column gives it: 30 with estimated costs, else 0. */
  readonly borrowBp?: number;
  /** In the prices' currency. By default a tenth of the median stock's usual daily money on each date. */
  readonly capital?: number;
}

export const DEFAULT_COSTS = { costBp: 10, feeBp: 5, borrowBp: 30, capitalShare: 0.1 };

/** What is known of the ease of trading some stocks. Each is a fraction, but for `money`. NaN where unknown. */
export interface Liquidity {
  /** A cost a side that the user gave. */
  readonly given?: NumberColumn;
  /** The whole bid-ask spread. */
  readonly spread?: NumberColumn;
  /** Usual daily money traded (ADV). */
  readonly money?: NumberColumn;
  readonly dailyVolatility?: NumberColumn;
  /** The yearly fee on a short position. */
  readonly borrow?: NumberColumn;
}

/**
 * One date's costs, for the optimiser, the ledger and orders alike. Trading x of capital costs
 *
 *     linear |x| + impact |x|^1.5,   with impact = daily volatility x sqrt(capital / ADV),
 *
 * and a short position of x pays borrow |x| a year. The first is cvxportfolio's `TransactionCost`, with its default b of 1.
 */
export interface Costs {
  readonly linear: Float64Array;
  readonly impact: Float64Array;
  readonly borrow: Float64Array;
  /** ADV as a fraction of capital. Infinite where unknown. */
  readonly depth: Float64Array;
  /** NaN where none was given and no money traded is known. */
  readonly capital: number;
}

/** Whether each stock pays a fee, its own spread and its own impact, and not a cost that the user set. */
export function areEstimated({ given, spread, money }: Liquidity, { costBp }: CostSettings): boolean {
  return costBp === undefined && !given && (spread ?? money) !== undefined;
}

/** Unknown values are taken to be among the worst tenth. */
function filled(values: Numbers | undefined, stocks: number, worst: 0.1 | 0.9, otherwise: number): Float64Array {
  const known = values ? copyOf(values) : zeros(stocks).fill(otherwise);
  if (countPresent(known) === stocks) return known;
  const [typical] = quantiles(known, [worst]);
  for (let stock = 0; stock < stocks; stock++) {
    if (Number.isNaN(known[stock])) known[stock] = Number.isNaN(typical) ? otherwise : typical;
  }
  return known;
}

/** `medianMoney` is the ADV of the date's median stock. */
export function costsOf(liquidity: Liquidity, stocks: number, medianMoney: number, settings: CostSettings): Costs {
  const isEstimated = areEstimated(liquidity, settings);
  const { costBp = DEFAULT_COSTS.costBp, feeBp = DEFAULT_COSTS.feeBp } = settings;
  const { capital = DEFAULT_COSTS.capitalShare * medianMoney, borrowBp = isEstimated ? DEFAULT_COSTS.borrowBp : 0 } =
    settings;
  const money = filled(liquidity.money, stocks, 0.1, NaN);
  const depth = tabulate(stocks, (stock) => money[stock] / capital || Infinity);
  const orElse = (column: NumberColumn | undefined, basisPoints: number): Float64Array =>
    tabulate(stocks, (stock) => (column && column[stock] >= 0 ? column[stock] : basisPoints / 1e4));
  const borrow = orElse(liquidity.borrow, borrowBp);
  if (!isEstimated) {
    return { linear: orElse(liquidity.given, costBp), impact: zeros(stocks), borrow, depth, capital };
  }
  const spread = filled(liquidity.spread, stocks, 0.9, (2 * (DEFAULT_COSTS.costBp - DEFAULT_COSTS.feeBp)) / 1e4);
  const volatility = filled(liquidity.dailyVolatility, stocks, 0.9, 0);
  return {
    linear: tabulate(stocks, (stock) => feeBp / 1e4 + spread[stock] / 2),
    impact: tabulate(stocks, (stock) => volatility[stock] / Math.sqrt(depth[stock])),
    borrow,
    depth,
    capital,
  };
}

/** What each unit of a trade of this size pays in impact. */
export function impactRate({ impact }: Costs, stock: number, size: number): number {
  return impact[stock] * Math.sqrt(Math.abs(size));
}

/** What each unit of a trade of this size pays in all. */
export function costRate(costs: Costs, stock: number, size: number): number {
  return costs.linear[stock] + impactRate(costs, stock, size);
}
