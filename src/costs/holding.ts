// How long positions last, which is what models aim for and what the portfolio expects.

/** The correlation with next week's return that scores are assumed to have before any is measured. */
const PRIOR_WEEKLY_SKILL = 0.015;
/** Rebalancings that a position outlasts when a trade costs as much as expected returns spread. */
const HOLDING_FACTOR = 2.5;
/** One return counts for at most this many times its stock's risk. */
export const LARGEST_SURPRISE = 3;

/** The skill assumed of scores, for returns that span a given share of a year. */
export function priorSkill(years: number): number {
  return PRIOR_WEEKLY_SKILL * Math.sqrt(52 * years);
}

/**
 * The chance that a position is kept for one more rebalancing. A no-trade band is crossed in a time that grows with
 * (cost / spread of expected returns)^(2/3), so with H that time in rebalancings, the chance is H / (1 + H).
 * Cost and spread are in the same unit.
 */
export function persistence(cost: number, spread: number): number {
  const kept = HOLDING_FACTOR * (cost / spread) ** (2 / 3);
  return kept / (1 + kept);
}
