import { join } from "node:path";
import type { Command } from "commander";
import { formatSideBySide } from "../report/terminal/results.ts";
import { checkStudyFolder } from "../store/save.ts";
import { CONFIG_RULES, RUN_RULES } from "../study/config.ts";
import { LEAKY_FEATURE, syntheticMarket } from "../synthetic/market.ts";
import { addRuleFlags } from "./flags.ts";
import { runStudy } from "./run-study.ts";

const STUDIES = [
  { folder: "textbook", preset: "textbook", title: "The textbook study: one split, raw labels and decile portfolios" },
  {
    folder: "default",
    preset: undefined,
    title: "The default study of the same market: walk-forward, with a cost-aware portfolio",
  },
] as const;

async function run({ seed, threads, out }: { seed?: number; threads?: number; out: string }): Promise<void> {
  for (const { folder } of STUDIES) await checkStudyFolder(join(out, folder));
  const market = syntheticMarket({ seed });
  const rows = [];
  for (const { folder, preset, title } of STUDIES) {
    console.log(`== ${title} ==\n`);
    rows.push([
      folder,
      await runStudy(() => market, { preset, seed, threads, exclude: [LEAKY_FEATURE] }, join(out, folder)),
    ] as const);
    console.log();
  }
  console.log(`== Side by side ==\n\n${formatSideBySide(rows)}`);
}

export function addDemoCommand(program: Command): void {
  const command = program
    .command("demo")
    .description("Make a synthetic market, then run the textbook study and the default study on it")
    .option("--out <folder>", "where to write the two studies", "rankfolio-demo");
  addRuleFlags(command, { seed: CONFIG_RULES.seed, threads: RUN_RULES.threads })
    .addHelpText("after", "\nExample:\n  rankfolio demo --seed 7")
    .action(run);
}
