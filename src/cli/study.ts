import type { Command } from "commander";
import { InputError, suggest } from "../errors.ts";
import { type ReadOptions, readPanel } from "../io/read-panel.ts";
import { checkStudyFolder } from "../store/save.ts";
import { readConfigFile } from "../study/config-file.ts";
import { CONFIG_RULES, kebabCase, resolveConfig, RUN_RULES } from "../study/config.ts";
import type { StudyOptions } from "../study/options.ts";
import { listTrials } from "../study/trials.ts";
import { addRuleFlags } from "./flags.ts";
import { addReadingFlags } from "./reading.ts";
import { runStudy } from "./run-study.ts";

type Flags = StudyOptions & ReadOptions & { out?: string; config?: string };

const EXAMPLES = `
Examples:
  rankfolio study panel.parquet
  rankfolio study features.csv labels.csv --return next_week --preset textbook
  rankfolio study panel.parquet my-scores.csv --scores neural --models ridge
  rankfolio study panel.parquet --config grid.toml --queue redis://localhost:6379`;

/** A config's values, each taken as its flag would take it. */
async function configFlags(path: string, command: Command): Promise<Flags> {
  const options = command.options.filter((option) => option.name() !== "config");
  const entries = Object.entries(await readConfigFile(path)).map(([key, value]) => {
    const option = options.find((each) => each.attributeName() === key);
    if (!option) {
      throw new InputError(
        `${path}: there is no key "${kebabCase(key)}". ${suggest(
          kebabCase(key),
          options.map((each) => each.name()),
        )}`,
      );
    }
    const checkedLater = key in CONFIG_RULES || key in RUN_RULES;
    if (!checkedLater && (typeof value !== "string" || option.argChoices?.includes(value) === false)) {
      throw new InputError(`${path}: ${option.name()} must be ${option.argChoices?.join(" or ") ?? "text"}.`);
    }
    return [
      key,
      typeof value === "string" && option.flags.endsWith("<a,b>") ? option.parseArg?.(value, undefined) : value,
    ];
  });
  return Object.fromEntries(entries) as Flags;
}

async function run(files: string[], { config: path, ...given }: Flags, command: Command): Promise<void> {
  const flags = { ...(path === undefined ? {} : await configFlags(path, command)), ...given };
  const { out = "rankfolio-study", date, asset, dateOrder, decimal, duplicates, threads, queue, ...config } = flags;
  if (JSON.stringify(config.models) === '["none"]') config.models = [];
  // Mistakes in the options are reported before a long read, not after it.
  listTrials(resolveConfig(config).models);
  await checkStudyFolder(out);
  // A column that has a role is still needed when it is excluded from the features.
  const roles = [
    config.return,
    config.lateReturn,
    config.sector,
    config.volatility,
    config.beta,
    config.cost,
    config.truth,
  ];
  const exclude = config.exclude?.filter((name) => ![...roles, ...(config.scores ?? [])].includes(name));
  const reading = {
    date,
    asset,
    dateOrder,
    decimal,
    duplicates,
    sector: config.sector,
    exclude,
    onNotice: console.error,
  };
  await runStudy(() => readPanel(files, reading), { ...config, threads, queue }, out);
}

export function addStudyCommand(program: Command): void {
  const command = program
    .command("study")
    .description("Train rankers on a panel, backtest them and judge the result")
    .argument("<files...>", "the panel, then files to join to it on date and asset, or on asset alone")
    .option("--out <folder>", "where to write the study (default: rankfolio-study)")
    .option("--config <file>", "a TOML file with any of these flags as keys; flags win");
  addRuleFlags(addReadingFlags(command), { ...CONFIG_RULES, ...RUN_RULES })
    .addHelpText("after", EXAMPLES)
    .action(run);
}
