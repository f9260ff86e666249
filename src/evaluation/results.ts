// The figures of a study, as `results.json` holds them. Returns are fractions; annual ones are arithmetic means.

/** NaN in memory, and `null` in `results.json`, when it is undefined. */
export type Figure = number;

/** A 95% confidence interval. */
export type Interval = readonly [low: Figure, high: Figure];

export interface BeforeAndAfter {
  readonly gross: Figure;
  /** After trading costs and the borrow fee, with interest on cash. */
  readonly net: Figure;
  /** Net, over cash, less beta times the benchmark's return over cash. */
  readonly netBetaFree: Figure;
}

/** How well scores order the stocks, as means over the test dates. */
export interface SignalFigures {
  /** At the size of one side of the portfolio, with gain 2^decile - 1. */
  readonly ndcg: Figure;
  /** The same with the decile itself as the gain. */
  readonly ndcgLinear: Figure;
  /** Rank correlation with the forward return. */
  readonly ic: Figure;
  readonly volatilityCorrelation: Figure;
  /** Correlation of ranks with the return that starts `periodsLater` periods after the date. */
  readonly icDecay: readonly { readonly periodsLater: number; readonly ic: Figure }[];
  /** The annual return over the market's, from the lowest decile of scores to the highest. */
  readonly decileReturns: readonly Figure[];
}

/** What a portfolio earned, and what it was exposed to. */
export interface PortfolioFigures {
  /** Of returns over cash, annualised, with divisor n - 1. `netBetaFree` is the headline. */
  readonly sharpe: BeforeAndAfter;
  /** For the net beta-free Sharpe ratio, from the Newey-West error. */
  readonly sharpeInterval: Interval;
  /** Of the mean net beta-free return. */
  readonly neweyWestT: Figure;
  /** The mean active return over its volatility. It is active against the benchmark if long-only, and else against cash. */
  readonly informationRatio: Figure;
  /** That volatility, a year. */
  readonly trackingError: Figure;
  /** What the risk model expected it to be. */
  readonly predictedRisk: Figure;
  /** `long` and `short` add up to `gross`. */
  readonly annualReturn: BeforeAndAfter & { readonly active: Figure; readonly long: Figure; readonly short: Figure };
  /** The compound annual growth of net returns. */
  readonly growth: Figure;
  readonly annualVolatility: Figure;
  /** Of net returns; negative. */
  readonly maxDrawdown: Figure;
  /** The sum of absolute trades in a period, as a fraction of capital. */
  readonly turnover: Figure;
  /** The sum of absolute weights. */
  readonly leverage: Figure;
  /** Predicted from the stocks' betas. */
  readonly beta: Figure;
  /** The slope of net returns on the market's over the whole test. */
  readonly realisedBeta: Figure;
  /** What the average unit traded paid in fees, spread and impact. */
  readonly paidCostBp: Figure;
  /** The cost per side at which the mean net beta-free return is zero. */
  readonly breakEvenCostBp: Figure;
  /** The net beta-free Sharpe ratio of the same trades at other costs per side. */
  readonly sharpeByCost: readonly { readonly costBp: number; readonly sharpe: Figure }[];
  /** Compounded within each calendar year. */
  readonly years: readonly {
    readonly year: number;
    readonly net: Figure;
    readonly netBetaFree: Figure;
    readonly active: Figure;
  }[];
  /** The share of all weight that was on stocks with no known return. They earned 0. */
  readonly unknownReturnShare: Figure;
}

/** `naive` trades every wanted weight for nothing at the close that made it. Each later step also takes away what it names. */
export type BridgeStep = "naive" | "delay" | "lockedDays" | "spread" | "impact" | "financing" | "beta";

interface Earnings {
  readonly sharpe: Figure;
  readonly annualReturn: Figure;
}

/** Where the profit comes from. */
export interface SourceFigures {
  /** From the naive result to the headline. `spread` includes the fee, and `financing` the borrow fee. */
  readonly bridge: readonly (Earnings & { readonly step: BridgeStep })[];
  /** Each side by itself, after its own costs, and hedged against the benchmark. */
  readonly sides: { readonly long: Earnings; readonly short: Earnings };
  /** A year, over the benchmark and after costs, from the least traded third of the universe to the most. */
  readonly profitByLiquidity: readonly Figure[];
  readonly profitBySector: readonly { readonly sector: string; readonly annualReturn: Figure }[];
  /** What a regression of net returns on the market, the styles and the user's factors leaves. */
  readonly alpha: Earnings & {
    readonly t: Figure;
    readonly exposures: readonly { readonly factor: string; readonly exposure: Figure }[];
  };
  /** The headline of the same weights at other capitals, in the prices' currency. Empty when no impact is charged. */
  readonly sharpeByCapital: readonly { readonly capital: number; readonly sharpe: Figure }[];
}

/** Those of a long-only portfolio are measured from the benchmark's. */
export interface ExposureFigures {
  /** The sum of weight times the normal rank of volatility. */
  readonly volatilityExposure: Figure;
  /** The mean net weight in each sector. */
  readonly sectorExposure: readonly { readonly sector: string; readonly weight: Figure }[];
}

/** The paired difference from ridge in net beta-free return. */
export interface Comparison {
  readonly annualDifference: Figure;
  readonly interval: Interval;
  /** As if returns that do not overlap were independent. */
  readonly t: Figure;
  readonly neweyWestT: Figure;
}

export interface ModelFigures extends SignalFigures, PortfolioFigures, SourceFigures, ExposureFigures {
  /** References are yardsticks: never a trial, never the winner. */
  readonly kind: "trained" | "outside" | "reference";
  readonly longOnly: boolean;
  /** The probability that the true net beta-free Sharpe ratio is above 0. */
  readonly psr: Figure;
  /** The probability that it is above what the best of this many worthless trials would show. */
  readonly dsr: Figure;
  /** Sharpe ratios when the same weights are traded at the close that made them. */
  readonly sameClose: BeforeAndAfter;
  /** Sharpe ratios when every trade is a day late; null without a day-late return. */
  readonly dayLate: BeforeAndAfter | null;
  /** Null for ridge itself, and when ridge was not run. */
  readonly versusRidge: Comparison | null;
}

export interface Verdict {
  /** The trial with the highest net beta-free Sharpe ratio or, if long-only, information ratio; null when no trial has one. */
  readonly best: string | null;
  /** `unproven` passes the test of profit after costs, beta and selection, at 95%, but a doubt stands. */
  readonly outcome: "evidence" | "unproven" | "no-evidence";
  /** Whether the outcome is `evidence`. */
  readonly evidence: boolean;
  /** The codes of the findings that cast doubt on the best trial, less those that the user accepted. */
  readonly doubts: readonly ("survivorship" | "leak" | "too-good" | "look-ahead")[];
  /** Whether it beats ridge, at 95% after selection; null when there is no such comparison. */
  readonly beatsRidge: boolean | null;
  /** The chance that the best of this many worthless trials would look as good. */
  readonly pValue: Figure;
  /** The same a day late, when the headline is not, and at 6% interest, when no rate was given. */
  readonly dayLatePValue: Figure;
  readonly highRatePValue: Figure;
  /** The same against the universe's own stocks, when the benchmark is an index's prices, which may leave out dividends. */
  readonly universePValue: Figure;
  /** Trials in this study, and earlier ones. */
  readonly trials: number;
  /** The annual Sharpe ratio expected of the best of that many worthless trials. */
  readonly expectedMaximumSharpe: Figure;
  /** How often the winner of half of the test lands in the worse half of the trials on the rest. */
  readonly overfittingProbability: Figure;
  /** The verdict in words. */
  readonly message: string;
}

/** Something to know before trusting the figures. The message gives the symptom, the cause and the fix. */
export interface Finding {
  readonly code:
    | "leak"
    | "too-good"
    | "look-ahead"
    | "short-side"
    | "limits"
    | "volatility-bet"
    | "beta-bet"
    | "day-late"
    | "constant-score"
    | "flat-dates"
    | "survivorship"
    | "unknown-returns"
    | "index-gap"
    | "skipped-dates";
  /** A model, a column, or "panel". */
  readonly subject: string;
  readonly message: string;
}

/** How often the stocks in one sixth of volatility, calmest first, land in the extreme deciles of return. */
export interface VolatilitySixth {
  readonly topDecile: Figure;
  readonly bottomDecile: Figure;
  readonly meanGain: Figure;
}
