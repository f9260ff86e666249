import type { Command } from "commander";
import { InputError } from "../errors.ts";
import { type ReadOptions, readPanel } from "../io/read-panel.ts";
import { writePanel } from "../io/write.ts";
import { loadStrategy } from "../store/load.ts";
import { rankedFeatures, strategyToLightgbmText } from "../study/export.ts";
import { addReadingFlags } from "./reading.ts";

const EXAMPLES = `
Examples:
  rankfolio export my-study --model lambdarank > model.txt
  rankfolio export my-study panel.parquet --model lambdarank --out ranked.parquet`;

async function run(
  folder: string,
  files: string[],
  { model, out, force, ...reading }: ReadOptions & { model?: string; out?: string; force?: boolean },
): Promise<void> {
  if ((files.length === 0) !== (out === undefined)) {
    throw new InputError("Give both a panel and --out to write its ranked features, or neither to print the model.");
  }
  const strategy = await loadStrategy(folder, model);
  if (out === undefined) return console.log(strategyToLightgbmText(strategy).trimEnd());
  const panel = await readPanel(files, { ...reading, onNotice: console.error });
  await writePanel(out, rankedFeatures(strategy, panel), { force, inputs: files });
  console.log(`Wrote ${out}: the ranked features of ${strategy.name}, in the model's order.`);
}

export function addExportCommand(program: Command): void {
  const command = program
    .command("export")
    .description("Print a tree model in LightGBM's text format, or write the ranked features that it takes")
    .argument("<study>", "the folder of a finished study")
    .argument("[files...]", "a panel to rank, then files to join to it")
    .option("--model <name>", "the strategy to use (default: the study's best)")
    .option("--out <file>", "the ranked features to write, ending in .csv or .parquet")
    .option("--force", "replace a file that rankfolio did not write");
  addReadingFlags(command).addHelpText("after", EXAMPLES).action(run);
}
