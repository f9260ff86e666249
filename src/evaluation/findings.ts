import { mean } from "../numeric/moments.ts";
import type { Backtest } from "../trading/backtest.ts";
import { givenLimits, type TradingSettings } from "../trading/rule.ts";
import type { Leak } from "./leaks.ts";
import type { Finding, ModelFigures } from "./results.ts";

const VOLATILITY_BET = 0.6;
const BETA_BET = 0.25;
const LEAST_INDEX_GAP = 0.01;
/** No honest model reaches either on a real market. */
const TOO_GOOD = { ic: 0.25, sharpe: 8 };

const fixed = (value: number): string => (Number.isNaN(value) ? "undefined" : value.toFixed(2));

/** What advice must know of a trial, so as not to suggest what it cannot do or does already. */
export interface Circumstances {
  readonly settings: TradingSettings;
  /** Absent for outside scores. */
  readonly model?: {
    readonly hasLeaves: boolean;
    readonly watchesOneEnd: boolean;
    /** Whether its label could be made so, and is not. */
    readonly couldBeScaled: boolean;
    readonly couldBeResidual: boolean;
  };
  readonly knowsShortable: boolean;
  readonly dates: number;
  readonly flatDates: number;
  readonly broken: Backtest["broken"];
}

/** A sentence that offers whichever remedies apply. */
function remedies(...options: (string | false | undefined)[]): string {
  const offered = options.filter(Boolean);
  return offered.length > 0 ? ` Try ${offered.join(", or ")}.` : "";
}

/** The traps that one trial's figures show. */
export function modelFindings(subject: string, figures: ModelFigures, circumstances: Circumstances): Finding[] {
  const { volatilityCorrelation, sharpe, dayLate, sameClose, leverage, sides } = figures;
  const { settings, model, knowsShortable, dates, flatDates, broken } = circumstances;
  const { longOnly } = settings;
  const isOptimal = settings.portfolio === "optimal";
  const findings: Finding[] = [];
  const add = (code: Finding["code"], message: string): number => findings.push({ code, subject, message });
  if (Math.abs(volatilityCorrelation) > VOLATILITY_BET) {
    const cause = model?.watchesOneEnd
      ? " Volatile stocks land in both extreme deciles more often, so an objective that watches one end of the list learns the size of returns, not their direction."
      : "";
    add(
      "volatility-bet",
      `${subject} mostly ranks by volatility (correlation ${fixed(volatilityCorrelation)}).${cause} Judge it by IC and beta-free Sharpe, not NDCG.${remedies(model?.couldBeScaled && "a volatility-scaled label", model?.watchesOneEnd && "a two-sided objective")}`,
    );
  }
  const [predicted, realised] = [figures.beta, figures.realisedBeta].map((each) => each - Number(longOnly));
  const bet = Math.abs(realised) > Math.abs(predicted) ? realised : predicted;
  if (Math.abs(bet) > BETA_BET && !Number.isNaN(sharpe.net)) {
    const effect = longOnly
      ? `It moves ${bet > 0 ? "more" : "less"} than its benchmark, so part of its active return is the market's.`
      : `Its net Sharpe ratio of ${fixed(sharpe.net)} is ${fixed(sharpe.netBetaFree)} without it: its long side moves with the market ${bet > 0 ? "more" : "less"} than its short side.`;
    add(
      "beta-bet",
      `${subject} carries a market beta of ${fixed(bet + Number(longOnly))}. ${effect} Read the beta-free figure.${remedies(model?.couldBeResidual && "a residual label", !isOptimal && "--portfolio optimal")}`,
    );
  }
  if (dayLate && sameClose.netBetaFree > 0.5 && dayLate.netBetaFree < sameClose.netBetaFree / 2) {
    add(
      "day-late",
      `${subject} loses most of its Sharpe ratio when it trades a day late (${fixed(sameClose.netBetaFree)} to ${fixed(dayLate.netBetaFree)}). Much of its signal is gone before anyone who saw the close could trade, so only the day-late figure could be earned.`,
    );
  }
  if (!longOnly && !knowsShortable && sharpe.netBetaFree > 0.5 && sides.short.annualReturn > sides.long.annualReturn) {
    const share = Math.min(1, sides.short.annualReturn / (sides.short.annualReturn + sides.long.annualReturn));
    add(
      "short-side",
      `${subject} earns ${Math.round(100 * share)}% of its profit on short positions, and every stock was taken to be borrowable. Its long side alone, hedged, has a Sharpe ratio of ${fixed(sides.long.sharpe)} and earns ${(100 * sides.long.annualReturn).toFixed(1)}% a year. If you cannot short these stocks, run it with --long-only, or give a --shortable column.`,
    );
  }
  if (leverage === 0) {
    add(
      "constant-score",
      `${subject} never held a position. It gave stocks the same score${isOptimal ? ", or told apart only whole sectors, which the optimal portfolio does not bet on" : ""}.${remedies(model?.hasLeaves && "a lower min-leaf-rows or min-leaf-weight", isOptimal && "--portfolio decile")}`,
    );
  }
  if (leverage > 0 && flatDates > 0) {
    add(
      "flat-dates",
      `${subject} held nothing on ${flatDates} of the test's dates, which count as returns of 0. Its scores were missing or all equal on those.${model ? "" : " Give scores for every date, or fewer dates in the panel."}`,
    );
  }
  // Suspended holdings now and then upset the default limits, which is nothing to act on.
  if (Math.max(0, ...broken.values()) > (givenLimits(settings).length > 0 ? 0 : dates / 10)) {
    add(
      "limits",
      `${subject} could not keep to ${[...broken].map(([name, dates]) => `${name} on ${dates} date${dates === 1 ? "" : "s"}`).join(", and ")}, for stocks that could not be traded or for its other limits. It came as near as it could.`,
    );
  }
  if (Math.abs(figures.ic) > TOO_GOOD.ic || sharpe.netBetaFree > TOO_GOOD.sharpe) {
    add(
      "too-good",
      `${subject} has an IC of ${fixed(figures.ic)} and a Sharpe ratio of ${fixed(sharpe.netBetaFree)}, beyond what honest scores reach on real markets. Look for data from after its date, and for stale prices that nobody could have traded at.`,
    );
  }
  return findings;
}

function strength(column: string, { ic, kind }: Leak): string {
  const what = kind === "partial" ? `The part of ${column} that the other features do not explain` : column;
  const where = { everywhere: "", partial: "", lately: " from some date on" }[kind as string] ?? ` ${kind}`;
  return `${what} has an IC of ${fixed(ic)} with the next return${where}, too high and too steady to be honest`;
}

/** What became of a leak: in how many of the tested fits it was used. */
export function leakOutcome(fits: {
  readonly used: number;
  readonly tested: number;
  readonly isKept: boolean;
}): string {
  if (fits.isKept) return "It was used all the same, as --keep asked";
  if (fits.used === 0) return "It was left out of every fit";
  const which = fits.used === fits.tested ? "every tested fit" : `${fits.used} of the ${fits.tested} tested fits`;
  return `That showed only in later dates, so ${which} used it, and the figures are not to be trusted until it is in --exclude`;
}

export function leakFinding(column: string, leak: Leak, outcome: string): Finding {
  if (leak.kind === "by its level") {
    const message = `The ranks of ${column} change when a stock's adjusted prices and volumes are rescaled, and their level reveals its later splits. ${outcome}. Divide it by a price, or by a volume, so that the scale cancels.`;
    return { code: "leak", subject: column, message };
  }
  const message = `${strength(column, leak)}. ${outcome}. It probably holds data from after its date: check when its values became known, and lag it. If it is sound, pass --keep ${column} --accept leak.`;
  return { code: "leak", subject: column, message };
}

export function tooGoodFinding(subject: string, leak: Leak): Finding {
  const message = `${strength(subject, leak)}. It may have been fitted on the test dates or on a feature that leaks. Check how it was made.`;
  return { code: "too-good", subject, message };
}

export function lookAheadFinding(column: string, share: number): Finding {
  const message = `${Math.round(100 * share)}% of the changes in ${column} fall as a quarter ends, and it predicts the returns that follow. Accounts are published weeks after their quarter, so its values were probably stamped before anyone knew them. Join it by its publication date, with --fundamentals.`;
  return { code: "look-ahead", subject: column, message };
}

/** `gap` is the yearly return of the universe's own stocks over an index's. */
export function indexFindings(gap: number): Finding[] {
  const message = `The universe's stocks, merely held in place of the index, beat it by ${(100 * gap).toFixed(1)}% a year. A price index lags so, by its dividends, and so does any index against a list of survivors. Active returns include that gap, but evidence must hold without it. If the index leaves out dividends, give --benchmark a total-return one, or a fund's adjusted close.`;
  return gap > LEAST_INDEX_GAP ? [{ code: "index-gap", subject: "panel", message }] : [];
}

export function coverageFindings(skippedDates: number, unknownShares: readonly number[]): Finding[] {
  const findings: Finding[] = [];
  if (skippedDates > 0) {
    const message = `${skippedDates} of the test's dates had one stock or no known return, and are left out of the figures. Check the panel for gaps.`;
    findings.push({ code: "skipped-dates", subject: "panel", message });
  }
  if (mean(unknownShares) > 0) {
    const message = `${(100 * mean(unknownShares)).toPrecision(2)}% of the weight held was on stocks with no forward return. They were ranked and traded, and earned 0. If they were delisted, add their delisting returns.`;
    findings.push({ code: "unknown-returns", subject: "panel", message });
  }
  return findings;
}
