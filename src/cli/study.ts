import type { Command } from "commander";
import { InputError, suggest } from "../errors.ts";
import { readPanel } from "../io/read-panel.ts";
import type { Panel } from "../panel/panel.ts";
import { NAMEABLE_COLUMNS } from "../prices/fields.ts";
import { readPrices, type ReadPricesOptions } from "../prices/read.ts";
import type { Prices } from "../prices/stack.ts";
import { checkStudyFolder } from "../store/save.ts";
import { readConfigFile } from "../study/config-file.ts";
import { CONFIG_RULES, resolveConfig, RULE_GROUPS, RUN_RULES } from "../study/config.ts";
import type { StudyOptions } from "../study/options.ts";
import { unreadColumns } from "../study/study.ts";
import { listTrials } from "../study/trials.ts";
import { kebabCase } from "../table/names.ts";
import { addRuleFlags, part } from "./flags.ts";
import { progressBar } from "./progress.ts";
import { addPriceColumnFlags, addReadingFlags, checkOneSource } from "./reading.ts";
import { runStudy } from "./run-study.ts";

type Flags = StudyOptions & ReadPricesOptions & { out?: string; config?: string; prices?: string[] };

const EXAMPLES = `
Examples:
  rankfolio study --prices downloads/ --out my-study
  rankfolio study --prices downloads/ --long-only --count 40 --benchmark index.csv
  rankfolio study panel.parquet
  rankfolio study features.csv labels.csv --return next_week --preset textbook
  rankfolio study panel.parquet my-scores.csv --scores neural --models ridge
  rankfolio study panel.parquet --config grid.toml --queue redis://localhost:6379`;

/** A config's values, each taken as its flag would take it. */
async function configFlags(path: string, command: Command): Promise<Flags> {
  const options = command.options.filter((option) => option.name() !== "config");
  const entries = Object.entries(await readConfigFile(path)).map(([key, value]) => {
    if (key === "grid") return [key, value];
    if (key === "prices") return [key, [value].flat().map(String)];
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
  const {
    out = "rankfolio-study",
    prices,
    date,
    asset,
    dateOrder,
    decimal,
    duplicates,
    encoding,
    threads,
    queue,
    ...rest
  } = flags;
  checkOneSource(files, prices);
  // With prices, a flag that names a column names one of theirs.
  const priceKeys = [...Object.keys(NAMEABLE_COLUMNS), "sectors", "costUnit"];
  const [ofPrices, config] = part(rest, prices ? priceKeys : priceKeys.filter((key) => !(key in CONFIG_RULES)));
  const [stray] = prices ? [] : Object.keys(ofPrices);
  if (stray) {
    throw new InputError(
      `--${kebabCase(stray)} applies to prices, and this is a ready panel. Drop it, or start from --prices.`,
    );
  }
  if (JSON.stringify(config.models) === '["none"]') config.models = [];
  // Mistakes in the options are reported before a long read, not after it.
  listTrials(resolveConfig(config));
  const inputs = [
    path,
    ...files,
    ...(prices ?? []),
    config.members,
    config.benchmark,
    config.factors,
    config.riskFree,
    config.fundamentals,
    config.formulas,
    ofPrices.sectors,
  ].filter((file) => typeof file === "string");
  await checkStudyFolder(out, inputs);
  const doubts = { dateOrder, decimal, duplicates, encoding };
  const reading = { date, asset, ...doubts, onNotice: console.error };
  const readData = (): Promise<Panel | Prices> =>
    prices
      ? readPrices(prices, { ...reading, ...ofPrices, threads, onProgress: progressBar().of("Reading") })
      : readPanel(files, { ...reading, sector: config.sector, exclude: unreadColumns(config) });
  await runStudy(readData, { ...config, threads, queue, reading: doubts, joins: prices && files }, out, inputs);
}

export function addStudyCommand(program: Command): void {
  const command = program
    .command("study")
    .description("Train rankers on prices or a panel, backtest them and judge the result")
    .argument("[files...]", "the panel, then files to join to it on date and asset, or on asset alone")
    .option("--prices <paths...>", "daily price files or folders, in place of a panel")
    .option("--out <folder>", "where to write the study (default: rankfolio-study)")
    .option("--config <file>", "a TOML file with any of these flags as keys; flags win");
  addRuleFlags(command, RUN_RULES);
  for (const [heading, rules] of Object.entries(RULE_GROUPS)) addRuleFlags(command.optionsGroup(`${heading}:`), rules);
  addPriceColumnFlags(addReadingFlags(command)).addHelpText("after", EXAMPLES).action(run);
}
