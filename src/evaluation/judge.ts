import { InputError } from "../errors.ts";
import type { Market, Timing } from "../market/market.ts";
import { spanInterest } from "../market/series.ts";
import { formatDate } from "../table/days.ts";
import type { Entry } from "../trading/ledger.ts";
import type { BootstrapSettings } from "./bootstrap.ts";
import type { Contender } from "./contender.ts";
import { type Circumstances, coverageFindings, indexFindings, modelFindings } from "./findings.ts";
import {
  annualMean,
  type Basis,
  compare,
  marketExcess,
  portfolioFigures,
  type Returns,
  returnsOf,
  sharpesOf,
} from "./performance.ts";
import type { Finding, ModelFigures, Verdict, VolatilitySixth } from "./results.ts";
import { probabilisticSharpe, selectionBar, spanSharpe } from "./sharpe.ts";
import { volatilitySixths } from "./signal.ts";
import { sourceFigures } from "./sources.ts";
import { styleReturns } from "./styles.ts";
import {
  BASELINE,
  type BenchmarkedReturns,
  type Doubt,
  DOUBTS,
  HIGH_RATE,
  reachVerdict,
  type TrialReturns,
} from "./verdict.ts";

/** One value for each date in the figures. A return spans the horizon, and is earned by one of that many books. */
export type Series = Readonly<
  Record<
    "gross" | "net" | "netBetaFree" | "active" | "long" | "short" | "turnover" | "beta" | "ic" | "predictedVariance",
    readonly number[]
  >
>;

export interface Judgement {
  readonly models: Record<string, ModelFigures>;
  readonly volatilitySixths: VolatilitySixth[];
  readonly verdict: Verdict;
  readonly findings: Finding[];
  /** The periods that the portfolio figures cover. */
  readonly periods: number[];
  readonly series: Map<string, Series>;
}

/** What the study knows of a trial before it is judged. */
export interface Background extends Pick<Circumstances, "model" | "knowsShortable"> {
  /** The findings on the data that it used. */
  readonly suspicions: readonly Finding[];
}

export interface JudgeSettings extends Pick<Basis, "hedge">, BootstrapSettings {
  readonly testFrom: number;
  readonly tradeFrom: number;
  /** What cash earns over each period's span, if that was given. */
  readonly interest?: Float64Array;
  /** The user's factors. */
  readonly factors: ReadonlyMap<string, Float64Array>;
  /** The doubts that the user vouches against. */
  readonly accepted: readonly Doubt[];
  readonly backgroundOf: (trial: string) => Background;
}

export function basisOf(
  market: Market,
  timing: Timing,
  { interest, hedge }: Pick<JudgeSettings, "interest" | "hedge">,
): Basis {
  const { dates, horizon, periodsPerYear, isNetOfMarket } = market;
  return {
    dates,
    horizon,
    periodsPerYear,
    isNetOfMarket,
    hedge,
    benchmark: timing.benchmark,
    interest: interest ?? new Float64Array(dates.length),
  };
}

function seriesOf({ backtest: { entries, variances }, signal }: Contender, returns: Returns, testFrom: number): Series {
  const column = (field: keyof Entry): number[] => entries.map((entry) => entry[field]);
  const { gross, net, netBetaFree, active } = returns;
  return {
    gross,
    net,
    netBetaFree,
    active,
    long: column("long"),
    short: column("short"),
    turnover: column("turnover"),
    beta: column("beta"),
    ic: entries.map(({ period }) => signal.icByPeriod[period - testFrom]),
    predictedVariance: variances,
  };
}

export function judge(market: Market, contenders: readonly Contender[], settings: JudgeSettings): Judgement {
  const { testFrom, tradeFrom, hedge } = settings;
  const { horizon, traded } = market;
  const periods = contenders[0].backtest.entries.map(({ period }) => period);
  if (periods.length === 0) {
    throw new InputError(
      `No date from ${formatDate(market.dates[tradeFrom])} on has two stocks and a known return, so there is nothing to judge. Choose an earlier --test-from, or check --return.`,
    );
  }
  const basis = basisOf(market, traded, settings);
  const otherBasis = basisOf(market, traded.delay === 1 ? market.sameClose : (market.nextDay ?? traded), settings);
  const booked = contenders.map((contender) => {
    const { entries, otherEntries } = contender.backtest;
    const other = otherEntries?.filter(({ period }) => !Number.isNaN(otherBasis.benchmark[period]));
    return {
      ...contender,
      returns: returnsOf(entries, basis, contender.settings.longOnly),
      other: other && returnsOf(other, otherBasis),
    };
  });
  const trials = booked.filter(({ kind }) => kind !== "reference");
  const ridge = trials.find(({ name }) => name === BASELINE);
  const bar = selectionBar(
    trials.map(({ returns }) => returns.netBetaFree),
    settings.earlierTrials,
    horizon,
  );
  const factors = new Map([...styleReturns(market, tradeFrom), ...settings.factors]);

  const models = Object.fromEntries(
    booked.map(
      ({ name, kind, backtest, returns, other, signal, exposures, settings: { longOnly } }): [string, ModelFigures] => {
        const figures = portfolioFigures(backtest, returns, basis);
        const otherSharpe = other ? sharpesOf(other, otherBasis) : null;
        const versusRidge =
          ridge && name !== BASELINE ? compare(returns.netBetaFree, ridge.returns.netBetaFree, basis) : null;
        return [
          name,
          {
            kind,
            longOnly,
            ...signal.figures,
            ...figures,
            ...exposures,
            ...sourceFigures(backtest, returns, basis, { factors, sectorNames: market.sectorNames }),
            psr: probabilisticSharpe(returns.netBetaFree, 0, horizon),
            dsr: probabilisticSharpe(returns.netBetaFree, bar, horizon),
            sameClose: traded.delay === 1 ? otherSharpe! : figures.sharpe,
            dayLate: traded.delay === 1 ? figures.sharpe : otherSharpe,
            versusRidge,
          },
        ];
      },
    ),
  );

  const highRate = { ...basis, interest: spanInterest(HIGH_RATE, market) };
  const ofUniverse = traded.universe && { ...basis, benchmark: traded.universe };
  const judged = trials.map(({ name, backtest: { entries, broken }, returns, other, settings: trading }) => {
    const { suspicions, ...background } = settings.backgroundOf(name);
    const flatDates = entries.filter(({ leverage }) => leverage === 0).length;
    const found = modelFindings(name, models[name], {
      ...background,
      settings: trading,
      dates: entries.length,
      flatDates,
      broken,
    });
    const own = found.filter(({ code }) => !suspicions.some((other) => other.code === code && other.subject === name));
    const codes = new Set([...suspicions, ...own].map(({ code }) => code));
    const tested = ({ netBetaFree, active }: Returns): BenchmarkedReturns => ({
      returns: netBetaFree,
      activeReturns: trading.longOnly ? active : undefined,
    });
    const trial: TrialReturns = {
      name,
      ...tested(returns),
      overUniverse: ofUniverse && tested(returnsOf(entries, ofUniverse, trading.longOnly)),
      lateReturns: traded.delay === 0 ? other?.netBetaFree : undefined,
      highRateReturns: settings.interest ? undefined : returnsOf(entries, highRate).netBetaFree,
      doubts: (Object.keys(DOUBTS) as Doubt[]).filter(
        (doubt) => codes.has(doubt) && !settings.accepted.includes(doubt),
      ),
    };
    return { trial, own };
  });
  const skipped = periods[periods.length - 1] + 1 - tradeFrom - periods.length;
  // A beta fitted on the test is itself uncertain, and its error counts for more the further the market went.
  const marketSharpe = hedge === "realised" ? spanSharpe(marketExcess(contenders[0].backtest.entries, basis)) || 0 : 0;
  return {
    models,
    volatilitySixths: volatilitySixths(market, testFrom),
    verdict: reachVerdict(
      judged.map(({ trial }) => trial),
      market,
      { ...settings, errorScale: Math.hypot(1, marketSharpe) },
    ),
    findings: [
      ...judged.flatMap(({ own }) => own),
      ...(ofUniverse && trials.some((trial) => trial.settings.longOnly)
        ? indexFindings(
            annualMean(
              periods.map((period) => ofUniverse.benchmark[period] - basis.benchmark[period]),
              basis,
            ),
          )
        : []),
      ...coverageFindings(
        skipped,
        trials.map(({ name }) => models[name].unknownReturnShare),
      ),
    ],
    periods,
    series: new Map(booked.map((contender) => [contender.name, seriesOf(contender, contender.returns, testFrom)])),
  };
}
