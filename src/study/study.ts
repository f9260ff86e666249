import { availableParallelism } from "node:os";
import { InputError } from "../errors.ts";
import { judge } from "../evaluation/judge.ts";
import { type FitResult, hasCustomObjective, type Runner } from "../jobs/job.ts";
import { resumable } from "../jobs/resume.ts";
import { threadRunner } from "../jobs/threads.ts";
import { sum } from "../numeric/moments.ts";
import { createPanel, type TableData } from "../panel/create.ts";
import { isPanel, type Panel, panelFrom } from "../panel/panel.ts";
import { checkOptions, RUN_RULES } from "./config.ts";
import { enterContenders } from "./contenders.ts";
import { leakFindings, screenFolds, startFits } from "./fits.ts";
import type { RunOptions, StudyOptions } from "./options.ts";
import { type Plan, planStudy, prepare, type Prepared } from "./prepare.ts";
import { assembleResults, type Study } from "./results.ts";
import { collectStrategies } from "./strategy.ts";

async function startRunner(
  panel: Panel,
  { trials, schedule, columns }: Plan,
  options: RunOptions & { threads: number },
): Promise<Runner> {
  if (options.queue === undefined || trials.length === 0) {
    const treeFits = trials.filter(({ learner }) => learner !== "ridge").length * schedule.folds.length;
    return threadRunner(options.threads, {
      treeFits,
      rows: panel.assetOfRow.length,
      features: columns.features.length,
    });
  }
  const custom = trials.find(({ given }) => hasCustomObjective({ settings: given }));
  if (custom) {
    throw new InputError(
      `The model ${custom.name} has a custom objective, and jobs on a queue carry no code. Run it without "queue".`,
    );
  }
  const { queueRunner } = await import("../jobs/queue/runner.ts");
  return queueRunner(options.queue, options);
}

async function run(prepared: Prepared, runner: Runner, options: RunOptions): Promise<Study> {
  const { market, schedule, config, trials, lateReturns } = prepared;
  const screened = screenFolds(prepared);
  for (const { subject } of leakFindings(screened, prepared.columns.features)) {
    options.onNotice?.(`Leaving out "${subject}": it predicts too well to be honest.`);
  }
  const { byTrial, drained } = startFits(prepared, screened, runner, options);
  const [fits, contenders] = await Promise.all([
    Promise.all(byTrial),
    drained.then(() => enterContenders(prepared, byTrial)),
  ]);
  const hedge = config.preset === "textbook" ? "predicted" : "realised";
  const judgement = judge(market, contenders, {
    ...schedule,
    lateReturns,
    hedge,
    earlierTrials: config.earlierTrials,
    seed: config.seed,
  });
  const results = assembleResults(prepared, screened, fits, judgement);
  const seconds = (field: keyof FitResult & `${string}Seconds`): Record<string, number> =>
    Object.fromEntries(trials.map(({ name }, trial) => [name, sum(fits[trial].map((fit) => fit[field]))]));
  return {
    results,
    scores: panelFrom(market, schedule.testFrom, new Map(contenders.map(({ name, scores }) => [name, scores]))),
    weights: panelFrom(
      market,
      schedule.tradeFrom,
      new Map(contenders.map(({ name, backtest }) => [name, backtest.weights])),
    ),
    history: { dates: judgement.periods.map((period) => market.dates[period]), models: judgement.series },
    strategies: collectStrategies(prepared, contenders, fits, results),
    timings: { fit: seconds("fitSeconds"), predict: seconds("predictSeconds") },
  };
}

/**
 * Trains, backtests and judges rankers on a panel, or on rows or columns with `date` and `asset`.
 * Nothing computed for a date uses anything later. Writes no file, unless `resumeFolder` is given.
 */
export async function study(data: Panel | TableData, options: StudyOptions = {}): Promise<Study> {
  const { threads, queue, resumeFolder, signal, onProgress, onNotice = () => {}, ...config } = options;
  const running = {
    threads: availableParallelism(),
    ...checkOptions({ threads, queue } as RunOptions, RUN_RULES),
    signal,
    onProgress,
    onNotice,
  };
  const whole = isPanel(data) ? data : createPanel(data, { sector: config.sector, exclude: config.exclude, onNotice });
  const { panel, plan } = planStudy(whole, config, onNotice);
  // Threads start while the features are ranked.
  const runner = await startRunner(panel, plan, running);
  try {
    const prepared = prepare(panel, plan, running.threads, onNotice);
    // Not awaited here: once this call has returned, nothing holds the raw features and they can be freed.
    return run(prepared, resumeFolder ? resumable(runner, resumeFolder, onNotice) : runner, running).finally(() =>
      runner.close(),
    );
  } catch (error) {
    await runner.close();
    throw error;
  }
}
