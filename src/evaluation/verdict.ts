import { type BootstrapSettings, selectionPValue } from "./bootstrap.ts";
import { overfittingProbability } from "./overfitting.ts";
import { annualSharpe, type Basis, differences } from "./performance.ts";
import type { Finding, Verdict } from "./results.ts";
import { selectionBar } from "./sharpe.ts";

const SIGNIFICANCE = 0.05;
export const BASELINE = "ridge";
/** Without a rate of interest, evidence must hold at 0 and at this, and so at any between. */
export const HIGH_RATE = 0.06;

/** The findings that keep a passed test from being evidence, what each means, and what would settle it. */
export const DOUBTS = {
  survivorship: ["the stocks seem to be survivors only", "adding those that were delisted"],
  leak: ["a tested fit used data that leaks the future", "running the study without it"],
  "too-good": ["the scores are too good to be honest", "showing that they use nothing from after their dates"],
  "look-ahead": ["some values seem to be stamped before they were known", "joining them by their publication dates"],
} as const satisfies Partial<Record<Finding["code"], readonly [meaning: string, remedy: string]>>;

export type Doubt = keyof typeof DOUBTS;

/** A trial's returns against one benchmark. */
export interface BenchmarkedReturns {
  /** Net and beta-free. */
  readonly returns: readonly number[];
  /** Over the benchmark, for a long-only trial, which is ranked by these. */
  readonly activeReturns?: readonly number[];
}

/** One trial's returns in each of the tests that it must pass. */
export interface TrialReturns extends BenchmarkedReturns {
  readonly name: string;
  /** Net and beta-free again: a day late, when the headline is not, and at HIGH_RATE, when no rate was given. */
  readonly lateReturns?: readonly number[];
  readonly highRateReturns?: readonly number[];
  /** When the benchmark is an index's level: with the universe's own stocks in its place. */
  readonly overUniverse?: BenchmarkedReturns;
  readonly doubts?: readonly Doubt[];
}

const chance = (value: number): string => (value < 0.001 ? "p < 0.001" : `p = ${value.toFixed(3)}`);

/** What the doubts are, and what would settle them. */
export function describeDoubts(doubts: readonly Doubt[]): string {
  const [meanings, settlements] = [0, 1].map((part) => doubts.map((doubt) => DOUBTS[doubt][part]).join(", and "));
  return `${meanings}. Settle that by ${settlements}, or vouch against it with --accept ${doubts.join(",")}`;
}

function describe(verdict: Omit<Verdict, "message">, best: TrialReturns | undefined, ratio: number): string {
  const { outcome, beatsRidge, pValue, dayLatePValue, universePValue, trials, doubts } = verdict;
  if (!best) {
    return "There is no evidence of profit, and no Sharpe ratio: the test is too short, or no model held anything.";
  }
  const subject = trials > 1 ? `The best of ${trials} trials, ${best.name},` : `The one trial, ${best.name},`;
  const figure = best.activeReturns
    ? `an information ratio of ${ratio.toFixed(2)} after costs`
    : `a Sharpe ratio of ${ratio.toFixed(2)} after costs and beta`;
  const baseline = beatsRidge === null ? "" : `; it ${beatsRidge ? "beats" : "is not shown to beat"} ridge`;
  const opening = `${subject} has ${figure},`;
  if (outcome === "evidence") {
    return `${opening} which is evidence of profit even after selection (${chance(pValue)})${baseline}.`;
  }
  if (outcome === "unproven") {
    return `${opening} and passes the test (${chance(pValue)})${baseline}. But its profit is unproven: ${describeDoubts(doubts)}.`;
  }
  let judgement = `which is no evidence of profit${best.activeReturns ? " beyond the benchmark and beta" : ""} (${chance(pValue)})`;
  if (Number.isNaN(pValue)) judgement = "but the test is too short to give evidence of profit";
  else if (pValue < SIGNIFICANCE && best.lateReturns && !(dayLatePValue < SIGNIFICANCE)) {
    judgement = "but there is no evidence of profit when trades are a day late";
  } else if (pValue < SIGNIFICANCE && best.overUniverse && !(universePValue < SIGNIFICANCE)) {
    judgement = `but there is no evidence of profit beyond merely holding these stocks (${chance(universePValue)})`;
  } else if (pValue < SIGNIFICANCE) {
    judgement = `but there is no evidence of profit if its net position and hedge paid ${100 * HIGH_RATE}% interest (give the true rate with --risk-free)`;
  }
  return `${opening} ${judgement}${baseline}.`;
}

export function reachVerdict(
  trials: readonly TrialReturns[],
  calendar: Pick<Basis, "horizon" | "periodsPerYear">,
  settings: BootstrapSettings,
): Verdict {
  const { horizon, periodsPerYear } = calendar;
  const judged = ({ returns, activeReturns }: BenchmarkedReturns): readonly number[] => activeReturns ?? returns;
  const ratios = trials.map((trial) => annualSharpe(judged(trial), calendar));
  const highest = Math.max(...ratios.filter((ratio) => !Number.isNaN(ratio)));
  const best: TrialReturns | undefined = trials[ratios.indexOf(highest)];
  const ridge = trials.find(({ name }) => name === BASELINE);
  const test = (seriesOf: (trial: TrialReturns) => readonly number[] | undefined): number => {
    const chosen = best && seriesOf(best);
    return chosen
      ? selectionPValue(
          trials.map((trial) => seriesOf(trial) ?? trial.returns),
          chosen,
          { ...settings, horizon },
        )
      : NaN;
  };

  const testBoth = (against: (trial: TrialReturns) => BenchmarkedReturns): number =>
    Math.max(
      test((trial) => against(trial).returns),
      best?.activeReturns ? test((trial) => judged(against(trial))) : 0,
    );
  const pValue = testBoth((trial) => trial);
  const universePValue = best?.overUniverse ? testBoth((trial) => trial.overUniverse ?? trial) : NaN;
  const [dayLatePValue, highRatePValue] = [
    test(({ lateReturns }) => lateReturns),
    test(({ highRateReturns }) => highRateReturns),
  ];
  const passes =
    pValue < SIGNIFICANCE &&
    (!best.lateReturns || dayLatePValue < SIGNIFICANCE) &&
    (!best.overUniverse || universePValue < SIGNIFICANCE) &&
    (!best.highRateReturns || highRatePValue < SIGNIFICANCE);
  const doubts = best?.doubts ?? [];
  const verdict = {
    best: best?.name ?? null,
    outcome: !passes ? "no-evidence" : doubts.length > 0 ? "unproven" : "evidence",
    evidence: passes && doubts.length === 0,
    doubts,
    beatsRidge:
      best && ridge && best !== ridge
        ? test((trial) => differences(judged(trial), judged(ridge))) < SIGNIFICANCE
        : null,
    pValue,
    dayLatePValue,
    highRatePValue,
    universePValue,
    trials: trials.length + settings.earlierTrials,
    expectedMaximumSharpe:
      selectionBar(trials.map(judged), settings.earlierTrials, horizon) * Math.sqrt(periodsPerYear / horizon),
    overfittingProbability: overfittingProbability(trials.map(judged)),
  } as const;
  return { ...verdict, message: describe(verdict, best, highest) };
}
