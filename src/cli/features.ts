import type { Command } from "commander";
import { buildFeatures } from "../features/build.ts";
import { listFiles } from "../io/folders.ts";
import { checkOutput, writePanel } from "../io/write.ts";
import { isTradingColumn } from "../panel/trading-columns.ts";
import { readPrices, type ReadPricesOptions } from "../prices/read.ts";
import { counted } from "../report/format.ts";
import { checkOptions, FUNDAMENTAL_RULES, PRICE_RULES, RUN_RULES, UNIVERSE_RULES } from "../study/config.ts";
import { readInputs } from "../study/inputs.ts";
import type { StudyConfig } from "../study/options.ts";
import { formatDate } from "../table/days.ts";
import { addRuleFlags, part } from "./flags.ts";
import { progressBar } from "./progress.ts";
import { addPriceColumnFlags, addReadingFlags } from "./reading.ts";

interface Flags extends ReadPricesOptions, Pick<StudyConfig, keyof typeof RULES> {
  readonly out: string;
  readonly force?: boolean;
  readonly threads?: number;
}

const EXAMPLES = `
Examples:
  rankfolio features downloads/ --out panel.parquet
  rankfolio features prices.csv --sectors sectors.csv --every month --out panel.csv
  rankfolio features kurse.csv --date Tag --close Kurs --out panel.parquet`;

const RULES = { ...PRICE_RULES, ...UNIVERSE_RULES, ...FUNDAMENTAL_RULES };

async function run(paths: string[], { out, force, threads, ...flags }: Flags): Promise<void> {
  const [asked, given] = part(flags, Object.keys(RULES));
  const { every = "week", minHistory, ...config } = checkOptions(asked, RULES);
  checkOptions({ threads }, RUN_RULES);
  // Only --force could replace a price file inside a folder; an earlier panel there is no input.
  const inputs = [...(force ? await listFiles(paths) : paths), given.sectors, config.members, config.fundamentals];
  const saving = { force, inputs: inputs.filter((file) => typeof file === "string") };
  await checkOutput(out, saving);
  const onNotice = console.error;
  const { universe, formulas, fundamentals } = await readInputs(config, { ...given, onNotice });
  const bar = progressBar();
  const prices = await readPrices(paths, { ...given, threads, onNotice, onProgress: bar.of("Reading") });
  const panel = buildFeatures(prices, {
    every,
    minHistory,
    formulas,
    fundamentals,
    ...universe,
    threads,
    onProgress: bar.of("Features"),
    onNotice,
  });
  await writePanel(out, panel, saving);

  const features = [...panel.numbers.keys()].filter((name) => !isTradingColumn(name) && !name.startsWith("ret_next"));
  console.log(
    `Wrote ${out}: ${counted(panel.assetOfRow.length, "row")}, ${counted(panel.assets.length, "stock")}, ` +
      `${counted(features.length, "feature")}, ${counted(panel.dates.length, every)} ` +
      `from ${formatDate(panel.dates[0])} to ${formatDate(panel.dates.at(-1)!)}.`,
  );
}

/** Adds `rankfolio features`. */
export function addFeaturesCommand(program: Command): void {
  const command = program
    .command("features")
    .description("Turn daily prices into a panel of past-only features and forward returns")
    .argument("<prices...>", "long tables, wide matrices, or folders with one file a ticker")
    .requiredOption("--out <file>", "the panel to write, ending in .parquet or .csv")
    .option("--force", "replace a file that rankfolio did not write");
  addRuleFlags(command, { ...PRICE_RULES, threads: RUN_RULES.threads });
  addRuleFlags(command.optionsGroup("Universe:"), UNIVERSE_RULES);
  addRuleFlags(command.optionsGroup("Fundamentals:"), FUNDAMENTAL_RULES);
  addPriceColumnFlags(addReadingFlags(command)).addHelpText("after", EXAMPLES).action(run);
}
