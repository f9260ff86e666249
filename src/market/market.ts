import { type Costs, type CostSettings, costsOf, type Liquidity } from "../costs/model.ts";
import { during } from "../panel/links.ts";
import type { PanelIndex } from "../panel/panel.ts";
import type { Estimates } from "../risk/estimates.ts";
import { riskModel, type RiskModel } from "../risk/model.ts";
import type { Exposures } from "../risk/neutralise.ts";
import type { NumberColumn } from "../table/column.ts";

/** What becomes of orders that are filled at one close. Columns have one value a row. */
export interface Timing {
  /** Market days from the date to the fill. */
  readonly delay: 0 | 1;
  /** The simple return from the fill to the fill that follows it. */
  readonly returns: Float64Array;
  /** The return from the date to the fill. Orders are in shares, so a position has grown by this when it is bought. */
  readonly untilFill?: Float64Array;
  /** 1 where the stock cannot be traded at that close. */
  readonly blocked: Uint8Array;
  /** For each period, the benchmark's return over the same span. */
  readonly benchmark: Float64Array;
  /** Where that is an index's level: the same of the universe's own stocks, at the weights that stand in for the index's. */
  readonly universe?: Float64Array;
}

/** All that is known of a panel's stocks besides their features. Columns have one value a row, in shared memory. */
export interface Market extends PanelIndex, Exposures, Omit<Estimates, "volatility" | "memory"> {
  /** Periods that a return spans. */
  readonly horizon: number;
  readonly periodsPerYear: number;
  /** 1 for a stock in the universe, which is ranked and may be bought. Others can only be held or sold. */
  readonly eligible: Uint8Array;
  /** 1 for a stock that is not trading at the date, so that no order is made for it. */
  readonly halted: Uint8Array;
  readonly shortable: Uint8Array;
  /** The same stock's row when this row's return ends, or -1. */
  readonly nextRow: Int32Array;

  /** The timing of the headline figures, which is one of the next two. */
  readonly traded: Timing;
  readonly sameClose: Timing;
  readonly nextDay?: Timing;
  /** The same-close return as it is known when its span ends, which is what holdings drift by. */
  readonly marks: Float64Array;
  /** The traded return, where it may be learnt from. */
  readonly settledReturns: Float64Array;
  /** That, less what sector and beta explain. */
  readonly residuals: Float64Array;
  /** 1 where a position could have been opened. Only these rows get a label. */
  readonly attainable: Uint8Array;

  /** Total volatility, in any unit: only its order within a date is used. */
  readonly volatility: NumberColumn;
  /** Names for the codes of `sector`. Code 0 is for stocks without one. */
  readonly sectorNames: readonly string[];
  readonly liquidity: Liquidity;
  /** For each period, the usual daily money of its median stock. */
  readonly medianMoney: Float64Array;
  readonly benchmarkWeights: Float64Array;
  /** The returns are net of the market already, so there is nothing to hedge or to finance. */
  readonly isNetOfMarket: boolean;
}

export function exposuresAt(market: Exposures & { readonly offsets: Int32Array }, period: number): Exposures {
  const { offsets } = market;
  return {
    sector: during(market.sector, offsets, period),
    beta: during(market.beta, offsets, period),
    risk: during(market.risk, offsets, period),
  };
}

export function riskModelAt(market: Market, period: number): RiskModel {
  return riskModel(
    exposuresAt(market, period),
    { marketVariance: market.marketVariance[period], sectorVariance: market.sectorVariance[period] },
    market.correlations.map((column) => during(column, market.offsets, period)),
  );
}

export function costsAt({ liquidity, offsets, medianMoney }: Market, period: number, settings: CostSettings): Costs {
  const columns = Object.entries<NumberColumn | undefined>({ ...liquidity });
  const today = Object.fromEntries(columns.map(([name, column]) => [name, column && during(column, offsets, period)]));
  return costsOf(today, offsets[period + 1] - offsets[period], medianMoney[period], settings);
}

/** A date needs two stocks to be ranked. Others are passed over, and holdings carry on through them. */
export function isRankable(offsets: Int32Array, period: number): boolean {
  return offsets[period + 1] - offsets[period] > 1;
}
