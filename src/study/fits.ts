import type { CostSettings } from "../costs/model.ts";
import { InputError } from "../errors.ts";
import { type FitJob, type FitResult, hasCustomObjective, type Runner } from "../jobs/job.ts";
import { modelHasher } from "../jobs/training-hash.ts";
import { costsAt } from "../market/market.ts";
import type { FittedModel } from "../models/fitted.ts";
import { fitToWindow, NAMED_MODELS } from "../models/named.ts";
import type { Dataset, Lesson } from "../models/train.ts";
import { masked, rowsWhere } from "../numeric/arrays.ts";
import { mean } from "../numeric/moments.ts";
import { evenSample } from "../numeric/random.ts";
import type { Fold } from "../panel/folds.ts";
import { during } from "../panel/links.ts";
import { sideSize } from "../trading/rule.ts";
import type { Audit } from "./audit.ts";
import { tradingSettings } from "./config.ts";
import type { RunOptions } from "./options.ts";
import type { PlannedTrial } from "./plan.ts";
import type { Prepared } from "./prepare.ts";

/** One trial's fit of one fold. */
export interface Fit extends Omit<FitResult, "model"> {
  readonly features: readonly string[];
  /** Only the last fold's is kept. */
  readonly model?: FittedModel;
}

/** Fitted models as JSON, by a hash of their lessons and their training rows. */
export type SavedFits = ReadonlyMap<string, string>;

/** Only the models of a study's first fits are saved for the next. */
const MOST_SAVED = 600;

/** The mean cost a side in a training window. Impact is left out, so that no model depends on the capital. */
function usualCost({ market }: Prepared, { trainFrom, trainTo }: Fold, settings: CostSettings): number {
  const periods = evenSample(rowsWhere(trainFrom, trainTo), 50);
  const costs = Array.from(periods, (period) =>
    mean(masked(costsAt(market, period, settings).linear, during(market.eligible, market.offsets, period))),
  );
  return Number(mean(costs).toPrecision(3));
}

function jobFor(prepared: Prepared, trial: PlannedTrial, fold: Fold, features: readonly string[]): FitJob {
  const { config, market, featureNames } = prepared;
  const { trainFrom, trainTo, scoreFrom, scoreTo } = fold;
  const rows = rowsWhere(
    market.offsets[trainFrom],
    market.offsets[trainTo],
    (row) => market.eligible[row] === 1,
  ).length;
  const settings = tradingSettings(trial.config);
  // A side of the optimal portfolio has no fixed size.
  const side = sideSize(
    Math.round(rows / (trainTo - trainFrom)),
    settings.portfolio === "optimal" ? { quantile: 0.1 } : settings,
  );
  const lessonOf = ({ learner, usual, given }: NonNullable<PlannedTrial["model"]>): Lesson => {
    if (learner === "blend") {
      const { of = usual.of!, ...shared } = given;
      const parts = of.map((name) =>
        lessonOf({ learner: NAMED_MODELS[name].learner, usual: NAMED_MODELS[name].settings, given: shared }),
      );
      return { learner, settings: {}, parts };
    }
    const isFitted = learner === "trees" && config.preset !== "textbook";
    const fitted = isFitted ? fitToWindow(usual, given, { rows, features: features.length, side }) : usual;
    const cost = learner === "recommended" ? usualCost(prepared, fold, settings) : undefined;
    return { learner, settings: { ...fitted, seed: config.seed, ...given }, cost };
  };
  return {
    ...lessonOf(trial.model!),
    features: features.map((name) => featureNames.indexOf(name)),
    fold: { trainFrom, trainTo, scoreFrom, scoreTo },
  };
}

/** A rough measure, so that long fits start first and no thread is left with one at the end. */
function effort({ learner, settings, fold, model }: FitJob): number {
  const perPeriod = model ? 0.01 : learner === "ridge" ? 0.05 : settings.objective === "squared-error" ? 1 : 2.5;
  return perPeriod * (fold.trainTo - fold.trainFrom) * ((settings.trees ?? 200) / 200);
}

function honestFeatures({ features }: PlannedTrial, barred: ReadonlySet<string>): string[] {
  const honest = features.filter((name) => !barred.has(name));
  if (honest.length > 0) return honest;
  throw new InputError(
    `Every feature predicts the next return too well to be honest, so none is left. Check when their values became known; if they are sound, pass --keep ${features.join(",")}.`,
  );
}

function datasetOf({ market, features, marksMissing: zeroIsMissing }: Prepared): Dataset {
  const { offsets, settledReturns, residuals, risk, nextRow, attainable, horizon, periodsPerYear } = market;
  return {
    offsets,
    settledReturns,
    residuals,
    risk,
    nextRow,
    attainable,
    horizon,
    periodsPerYear,
    features,
    zeroIsMissing,
  };
}

/** Fits under way. Each list has, for each trial, its folds in order; none for scores made elsewhere. */
export interface Fitting {
  /** The final fold scores nothing, so backtests need not wait for it, and it is left out here. */
  readonly scores: Promise<Float64Array[][]>;
  readonly finished: Promise<{ fits: Fit[][]; saved: SavedFits }>;
}

/** A fit that trials have in common is made once, and one that the folder's last study made is not made again. */
export function startFits(
  prepared: Prepared,
  { barred }: Audit,
  runner: Runner,
  { history, onProgress, onNotice, signal }: RunOptions,
): Fitting {
  const [dataset, { folds }] = [datasetOf(prepared), prepared.schedule];
  const jobs = new Map<string, { job: FitJob; fold: (typeof folds)[number] }>();
  const objectives: unknown[] = [];
  const wanted = prepared.trials.map((trial) =>
    (trial.model ? barred : []).map((names, fold) => {
      const features = honestFeatures(trial, names);
      const job = jobFor(prepared, trial, folds[fold], features);
      if (!objectives.includes(job.settings.objective)) objectives.push(job.settings.objective);
      const key = JSON.stringify([job, objectives.indexOf(job.settings.objective)]);
      jobs.set(key, { job, fold: folds[fold] });
      return { key, features };
    }),
  );
  const hashOf = modelHasher(
    dataset,
    Array.from(jobs.values(), ({ job }) => job),
  );
  const planned = [...jobs].map(([key, { job, fold }], at) => {
    // A function has no content to hash.
    const hash = hasCustomObjective(job) || at >= MOST_SAVED ? undefined : hashOf(job);
    const text = hash && history?.fits?.get(hash);
    return { key, hash, fold, job: text ? { ...job, model: JSON.parse(text) as FittedModel } : job };
  });
  const reused = planned.filter(({ job }) => job.model).length;
  if (reused > 0) {
    onNotice?.(`${reused} of the ${jobs.size} fits are the same as the last study's, and are not made again.`);
  }

  let finished = 0;
  if (jobs.size > 0) onProgress?.(0, jobs.size);
  const saved = new Map<string, string>();
  const run = async ({ hash, fold, job }: (typeof planned)[number]): Promise<Omit<Fit, "features">> => {
    const { model, ...result } = await runner.run(dataset, job);
    signal?.throwIfAborted();
    onProgress?.(++finished, jobs.size);
    if (hash) saved.set(hash, JSON.stringify(model));
    return fold === folds.at(-1) ? { ...result, model } : result;
  };
  planned.sort((one, other) => effort(other.job) - effort(one.job));
  // The longest final fit goes last, to run beside the backtests.
  const final = planned.findIndex(({ fold }) => fold.purpose === "final");
  if (final >= 0) planned.push(...planned.splice(final, 1));
  const results = new Map(planned.map((each) => [each.key, run(each)]));
  const gathered = (count: number): Promise<Fit[][]> =>
    Promise.all(
      wanted.map((own) =>
        Promise.all(own.slice(0, count).map(async ({ key, features }) => ({ ...(await results.get(key)!), features }))),
      ),
    );
  return {
    scores: gathered(folds.filter(({ purpose }) => purpose !== "final").length).then((fits) =>
      fits.map((own) => own.map(({ scores }) => scores)),
    ),
    finished: gathered(folds.length).then((fits) => ({
      fits,
      saved: new Map([...saved].sort(([one], [other]) => (one < other ? -1 : 1))),
    })),
  };
}
