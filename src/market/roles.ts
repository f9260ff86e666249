import { mean } from "../numeric/moments.ts";
import { quantiles } from "../numeric/ranks.ts";
import { numbersOf, type Panel } from "../panel/panel.ts";
import { TRADING_COLUMNS } from "../panel/trading-columns.ts";
import type { NumberColumn } from "../table/column.ts";
import { USUAL_NAMES } from "../table/names.ts";

/** Which column of a panel plays which part. Usual names are found without being named, and `none` takes no column. */
export interface Roles {
  /** The simple return after each row's date. */
  return?: string;
  /** The same return when trading a day late. */
  lateReturn?: string;
  sector?: string;
  /** Known at the row's date, in any unit. Estimated from past returns when absent. */
  volatility?: string;
  /** Known at the row's date. Estimated from past returns when absent. */
  beta?: string;
  /** Each stock's whole cost a side, in place of the estimates. */
  cost?: string;
  /** Each stock's bid-ask spread, of which a trade pays half. */
  spread?: string;
  /** Each stock's yearly fee on a short position. */
  borrow?: string;
  /** 0 where a stock cannot be shorted. */
  shortable?: string;
  /** Each stock's usual daily money traded (ADV). */
  money?: string;
  /** Each stock's last price before adjustment. No option names it: it is `trading_price`. */
  price?: string;
  /** The true alpha, where known; it adds the `oracle` reference. */
  truth?: string;
}

/** The names that each role takes without a flag. */
export const ROLE_NAMES: Record<keyof Roles, readonly string[]> = {
  return: USUAL_NAMES.return,
  lateReturn: USUAL_NAMES.lateReturn,
  sector: USUAL_NAMES.sector,
  volatility: USUAL_NAMES.volatility,
  beta: USUAL_NAMES.beta,
  cost: [],
  spread: [TRADING_COLUMNS.spread],
  borrow: [TRADING_COLUMNS.borrow],
  shortable: [TRADING_COLUMNS.shortable, ...USUAL_NAMES.shortable],
  money: [TRADING_COLUMNS.money],
  price: [TRADING_COLUMNS.price],
  truth: USUAL_NAMES.truth,
};

export const ROLES = Object.keys(ROLE_NAMES) as (keyof Roles)[];

/** A column's first few hundred values. Later ones must not decide a role, or a later date would change an earlier one. */
function firstValues(panel: Panel, name: string): NumberColumn {
  const column = numbersOf(panel, name);
  const first = column.findIndex((value) => !Number.isNaN(value));
  return column.subarray(first, first + 500).filter((value) => !Number.isNaN(value));
}

/** Whether values are spaced as evenly as ranks from 0 to 1 are. */
function areRanks(values: NumberColumn): boolean {
  const fractions = [0.1, 0.5, 0.9];
  return quantiles(values, fractions).every((value, at) => Math.abs(value - fractions[at]) < 0.06);
}

/** Why a column that has a role's usual name cannot play it, if it cannot. */
export function implausibility(panel: Panel, role: keyof Roles, name: string): string | undefined {
  if (role === "sector") {
    const sectors = panel.texts.get(name)?.labels.length ?? 0;
    return sectors >= 10 && sectors > 0.8 * panel.assets.length ? "nearly every stock has one of its own" : undefined;
  }
  const values = firstValues(panel, name);
  const ranks = (role === "beta" || role === "volatility") && areRanks(values) ? "it holds ranks" : undefined;
  if (role === "beta" && Math.abs(mean(values) - 1.15) > 0.6) {
    return ranks ?? `its mean is ${mean(values).toFixed(2)}, not near 1`;
  }
  if (role === "shortable" && values.some((value) => value !== 0 && value !== 1)) return "it is not all 0 and 1";
  return ranks;
}
