import { type BootstrapSettings, selectionPValue } from "./bootstrap.ts";
import { overfittingProbability } from "./overfitting.ts";
import { annualSharpe, type Calendar, differences } from "./performance.ts";
import type { Verdict } from "./results.ts";
import { selectionBar } from "./sharpe.ts";

const SIGNIFICANCE = 0.05;
export const BASELINE = "ridge";

/** One trial's net beta-free returns, on time and a day late. */
export interface TrialReturns {
  readonly name: string;
  readonly returns: readonly number[];
  readonly lateReturns?: readonly number[];
}

function describe(verdict: Omit<Verdict, "message">, sharpe: number): string {
  const { best, evidence, beatsRidge, pValue, dayLatePValue, trials } = verdict;
  if (best === null) {
    return "There is no evidence of profit, and no Sharpe ratio: the test is too short, or no model held anything.";
  }
  const chance = (value: number): string => (value < 0.001 ? "p < 0.001" : `p = ${value.toFixed(3)}`);
  const subject = trials > 1 ? `The best of ${trials} trials, ${best},` : `The one trial, ${best},`;
  let judgement = `which is no evidence of profit (${chance(pValue)})`;
  if (evidence) {
    judgement = `which is evidence of profit even after selection (${chance(pValue)})${Number.isNaN(dayLatePValue) ? "" : " and a day's delay"}`;
  } else if (Number.isNaN(pValue)) judgement = "but the test is too short to give evidence of profit";
  else if (pValue < SIGNIFICANCE) judgement = "but the evidence of profit does not hold when trades are a day late";
  const baseline = beatsRidge === null ? "" : `; it ${beatsRidge ? "beats" : "is not shown to beat"} ridge`;
  return `${subject} has a Sharpe ratio of ${sharpe.toFixed(2)} after costs and beta, ${judgement}${baseline}.`;
}

export function reachVerdict(
  trials: readonly TrialReturns[],
  calendar: Calendar,
  settings: BootstrapSettings,
): Verdict {
  const { horizon, periodsPerYear } = calendar;
  const all = trials.map(({ returns }) => returns);
  const sharpes = all.map((returns) => annualSharpe(returns, calendar));
  const highest = Math.max(...sharpes.filter((sharpe) => !Number.isNaN(sharpe)));
  const best: TrialReturns | undefined = trials[sharpes.indexOf(highest)];
  const ridge = trials.find(({ name }) => name === BASELINE);
  const test = (seriesOf: (trial: TrialReturns) => readonly number[]): number =>
    best ? selectionPValue(trials.map(seriesOf), seriesOf(best), { ...settings, horizon }) : NaN;

  const pValue = test(({ returns }) => returns);
  const dayLatePValue = test(({ lateReturns }) => lateReturns ?? []);
  const verdict = {
    best: best?.name ?? null,
    evidence: pValue < SIGNIFICANCE && (!best.lateReturns || dayLatePValue < SIGNIFICANCE),
    beatsRidge:
      best && ridge && best !== ridge
        ? test(({ returns }) => differences(returns, ridge.returns)) < SIGNIFICANCE
        : null,
    pValue,
    dayLatePValue,
    trials: trials.length + settings.earlierTrials,
    expectedMaximumSharpe: selectionBar(all, settings.earlierTrials, horizon) * Math.sqrt(periodsPerYear / horizon),
    overfittingProbability: overfittingProbability(all),
  };
  return { ...verdict, message: describe(verdict, highest) };
}
