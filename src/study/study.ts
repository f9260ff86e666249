import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { InputError } from "../errors.ts";
import { runEntrants } from "../evaluation/contender.ts";
import { judge } from "../evaluation/judge.ts";
import { buildFeatures } from "../features/build.ts";
import { readJoins } from "../io/read-panel.ts";
import { hasCustomObjective, type Runner } from "../jobs/job.ts";
import { resumable } from "../jobs/resume.ts";
import { threadRunner } from "../jobs/threads.ts";
import type { Sharing } from "../kernels/parallel.ts";
import { ROLE_NAMES, type Roles, ROLES } from "../market/roles.ts";
import { checkIsData, createPanel, type TableData } from "../panel/create.ts";
import { isAmong } from "../panel/from-frame.ts";
import { joinTable } from "../panel/join.ts";
import { isPanel, type Panel } from "../panel/panel.ts";
import { hasPublished, withPublished } from "../panel/published.ts";
import { TRADING_COLUMNS } from "../panel/trading-columns.ts";
import { isPrices, type Prices } from "../prices/stack.ts";
import { kebabCase } from "../table/names.ts";
import { assembleStudy } from "./assemble.ts";
import { audit } from "./audit.ts";
import { checkOptions, type Config, PRICE_RULES, resolveConfig, RUN_RULES } from "./config.ts";
import { listEntrants, modelTraits } from "./entrants.ts";
import { startFits } from "./fits.ts";
import { extendHistory, fingerprint } from "./history.ts";
import { type Inputs, readInputs } from "./inputs.ts";
import type { RunOptions, StudyConfig, StudyOptions } from "./options.ts";
import { type Plan, planStudy } from "./plan.ts";
import { prepare, rankFeatures, type Unranked } from "./prepare.ts";
import type { Study } from "./results.ts";

type Running = RunOptions & Required<Pick<RunOptions, "threads" | "onNotice">>;

async function startRunner(panel: Panel, { trials, schedule, featureNames }: Plan, options: Running): Promise<Runner> {
  const trained = trials.flatMap(({ name, model }) => (model ? [{ name, ...model }] : []));
  if (options.queue === undefined || trained.length === 0) {
    const longFits =
      trained.filter(({ learner }) => learner !== "ridge" || panel.assetOfRow.length * featureNames.length > 1e7)
        .length * schedule.folds.length;
    return threadRunner(options.threads, { longFits, rows: panel.assetOfRow.length, features: featureNames.length });
  }
  const custom = trained.find(({ given }) => hasCustomObjective({ settings: given }));
  if (custom) {
    throw new InputError(
      `The model ${custom.name} has a custom objective, and jobs on a queue carry no code. Run it without "queue".`,
    );
  }
  const { queueRunner } = await import("../jobs/queue/runner.ts");
  return queueRunner(options.queue, options);
}

/** A stage's share of the threads, and where its progress goes. */
function sharing({ threads, onStage }: Running, stage: string): Sharing {
  return { threads, onProgress: (finished, all) => onStage?.(stage, finished, all) };
}

async function run(unranked: Unranked, runner: Runner, options: Running): Promise<Study> {
  // By the next turn `study` has returned, and no longer holds the prices or the panel.
  await nextTurn();
  const prepared = rankFeatures(unranked, sharing(options, "Ranking"));
  const { market, schedule, config, trials, interest, factors } = prepared;
  const audited = audit(prepared, sharing(options, "Screening"), options.onNotice);
  const fitting = startFits(prepared, audited, runner, options);
  const trading = fitting.scores.then((scores) =>
    runEntrants({ market, entrants: listEntrants(prepared, scores), ...schedule }, sharing(options, "Trading")),
  );
  const [contenders, { fits, saved }] = await Promise.all([trading, fitting.finished]);
  const history = extendHistory(
    options.history,
    trials.map((trial) => fingerprint(trial, prepared)),
    config.earlierTrials,
  );
  const byName = new Map(trials.map((trial) => [trial.name, trial]));
  const judgement = judge(market, contenders, {
    ...schedule,
    interest,
    factors,
    hedge: config.preset === "textbook" ? "predicted" : "realised",
    earlierTrials: history.recorded,
    seed: config.seed,
    accepted: config.accept ?? [],
    backgroundOf: (name) => ({
      suspicions: audited.suspicionsOf(byName.get(name)!),
      model: modelTraits(byName.get(name)!),
      knowsShortable: prepared.columns.roles.shortable !== undefined,
    }),
  });
  return { ...assembleStudy({ prepared, audit: audited, fits, contenders, judgement, history }), fits: saved };
}

/** The panel to study, and what of the config and its inputs is still to be applied to it. */
function panelOf(data: Panel | Prices | TableData, config: Config, inputs: Inputs, options: Running): [Panel, Inputs] {
  const { onNotice } = options;
  const { formulas, fundamentals } = inputs;
  if (isPrices(data)) {
    const { every, minHistory } = config;
    const panel = buildFeatures(data, {
      every,
      minHistory,
      formulas,
      fundamentals,
      ...inputs.universe,
      ...sharing(options, "Features"),
      onNotice,
    });
    return [panel, { ...inputs, universe: {}, fundamentals: undefined }];
  }
  const stray = Object.keys(PRICE_RULES).findLast((key) => key in config);
  const isMade =
    isPanel(data) && [TRADING_COLUMNS.halted, ...Object.keys(formulas ?? {})].every((name) => data.numbers.has(name));
  if (stray && !isMade) {
    throw new InputError(
      `--${kebabCase(stray)} applies to prices, and this is a ready panel. Drop it, or start from --prices.`,
    );
  }
  const panel = isPanel(data)
    ? data
    : createPanel(data, { sector: config.sector, onNotice, exclude: unreadColumns(config) });
  // The config of a study from prices may be run on the panel that they made, which has the columns already.
  const isDone = !fundamentals || hasPublished(panel, fundamentals);
  return isDone
    ? [panel, { ...inputs, fundamentals: undefined }]
    : [withPublished(panel, fundamentals, false, onNotice), inputs];
}

/** The excluded columns that no role needs, and that need not be read. */
export function unreadColumns(config: Roles & Pick<StudyConfig, "scores" | "exclude">): string[] {
  const needed = [...ROLES.flatMap((role) => config[role] ?? ROLE_NAMES[role]), ...(config.scores ?? [])];
  return (config.exclude ?? []).filter((name) => !isAmong(name, needed));
}

/**
 * Trains, backtests and judges rankers on a panel, on prices from `readPrices`, or on rows or columns with `date` and `asset`.
 * Nothing computed for a date uses anything later. Writes no file, unless `resumeFolder` is given.
 */
export async function study(data: Panel | Prices | TableData, options: StudyOptions = {}): Promise<Study> {
  checkIsData(data, "study");
  const {
    threads,
    queue,
    resumeFolder,
    history,
    joins = [],
    reading,
    signal,
    onProgress,
    onStage,
    onNotice = () => {},
    ...given
  } = options;
  const running = {
    threads: availableParallelism(),
    ...checkOptions({ threads, queue } as RunOptions, RUN_RULES),
    history,
    signal,
    onProgress,
    onStage,
    onNotice,
  };
  const config = resolveConfig(given);
  const [own, inputs] = panelOf(data, config, await readInputs(config, { ...reading, onNotice }), running);
  const whole = (await readJoins(joins, { ...reading, onNotice })).reduce(
    (panel, table) => joinTable(panel, table, onNotice),
    own,
  );
  const { panel, plan } = planStudy(whole, config, inputs, onNotice);
  // Threads start while the features are ranked.
  const runner = await startRunner(panel, plan, running);
  try {
    const unranked = prepare(panel, plan, onNotice);
    return run(unranked, resumeFolder ? resumable(runner, resumeFolder, onNotice) : runner, running).finally(() =>
      runner.close(),
    );
  } catch (error) {
    await runner.close();
    throw error;
  }
}
