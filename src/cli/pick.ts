import { join } from "node:path";
import type { Command } from "commander";
import { listFiles } from "../io/folders.ts";
import { readFundamentals, readJoins, readPanel } from "../io/read-panel.ts";
import type { Table } from "../io/table.ts";
import { checkOutput, saveTable } from "../io/write.ts";
import type { Order } from "../picks/orders.ts";
import { pick, PICK_RULES, type PickOptions, type Picks, type Position } from "../picks/pick.ts";
import { readHoldings } from "../picks/read-holdings.ts";
import { readPrices, type ReadPricesOptions } from "../prices/read.ts";
import { formatPicks } from "../report/terminal/picks.ts";
import { loadStrategy } from "../store/load.ts";
import { TABLE_FILES } from "../store/save.ts";
import { readBenchmark, readMembers } from "../study/inputs.ts";
import { dayOf } from "../table/days.ts";
import { addRuleFlags, listFlag } from "./flags.ts";
import { progressBar } from "./progress.ts";
import { addReadingFlags, checkOneSource } from "./reading.ts";

interface Flags extends ReadPricesOptions, Pick<PickOptions, keyof typeof PICK_RULES> {
  out: string;
  prices?: string[];
  model?: string;
  holdings?: string;
  members?: string;
  benchmark?: string;
  fundamentals?: string;
  exclude?: string[];
  force?: boolean;
}

const EXAMPLES = `
Examples:
  rankfolio pick my-study --prices downloads/ --capital 250000 --out orders.csv
  rankfolio pick my-study --prices downloads/ --holdings broker.csv --out orders.csv
  rankfolio pick my-study panel.parquet --model ridge --holdings held.csv --out trades.csv`;

function picksTable({ date, positions }: Picks): Table {
  const column = (value: (position: Position) => number): Float64Array => Float64Array.from(positions, value);
  const ofOrders = (field: keyof Order): Float64Array => column(({ order }) => order![field]);
  const orders = positions[0].order && {
    order: ofOrders("shares"),
    price: ofOrders("price"),
    money: ofOrders("money"),
    cost: ofOrders("cost"),
    volume_share: ofOrders("volumeShare"),
    shares: ofOrders("position"),
  };
  return {
    asset: { codes: Int32Array.from(positions.keys()), labels: positions.map(({ asset }) => asset) },
    score: column(({ score }) => score),
    weight: column(({ weight }) => weight),
    trade: column(({ trade }) => trade),
    ...orders,
    date: { days: new Int32Array(positions.length).fill(dayOf(date)) },
  };
}

async function run(folder: string, files: string[], flags: Flags): Promise<void> {
  const {
    out,
    prices,
    model,
    holdings,
    members,
    benchmark,
    fundamentals,
    force,
    capital,
    lot,
    minTrade,
    asOf,
    costUnit,
    threads,
    ...given
  } = flags;
  checkOneSource(files, prices);
  const inputs = [
    ...files,
    ...(prices ? await listFiles(prices) : []),
    holdings,
    members,
    benchmark,
    fundamentals,
    given.sectors,
    ...TABLE_FILES.map((name) => join(folder, name)),
  ];
  const saving = { force, inputs: inputs.filter((file) => file !== undefined) };
  await checkOutput(out, saving);
  const strategy = await loadStrategy(folder, model);
  const onNotice = console.error;
  const reading = { ...(prices && strategy.recipe?.reading), ...given, onNotice };
  const others = {
    dateOrder: reading.dateOrder,
    decimal: reading.decimal,
    duplicates: reading.duplicates,
    encoding: reading.encoding,
    onNotice,
  };
  const published = strategy.fundamentals ?? (prices && strategy.recipe?.fundamentals);
  const file = fundamentals ?? published?.file;
  const options = {
    fundamentals: file === undefined ? undefined : await readFundamentals(file, { ...others, ...published }),
    joins: prices && (await readJoins(files, others)),
    holdings: holdings === undefined ? undefined : await readHoldings(holdings, others),
    members: members === undefined ? undefined : await readMembers(members, others),
    benchmark: benchmark === undefined ? undefined : await readBenchmark(benchmark, others),
  };
  const data = await (prices
    ? readPrices(prices, { ...reading, threads, onProgress: progressBar().of("Reading") })
    : readPanel(files, { ...reading, sector: strategy.market.roles.sector }));
  const picks = pick(strategy, data, { ...options, capital, lot, minTrade, asOf, costUnit, threads, onNotice });
  await saveTable(out, picksTable(picks), saving);
  console.log(`${formatPicks(picks)}\n\nWrote ${out} from the strategy ${strategy.name}.`);
  for (const warning of picks.warnings) console.error(warning);
}

export function addPickCommand(program: Command): void {
  const command = program
    .command("pick")
    .description("List scores, target weights and trades or orders for the last date")
    .argument("<study>", "the folder of a finished study")
    .argument("[files...]", "a panel with the study's features, then files to join to it")
    .option("--prices <paths...>", "newer price files, in place of a panel; they are read as the study's were")
    .requiredOption("--out <file>", "the list to write, ending in .csv or .parquet")
    .option("--model <name>", "the strategy to use (default: the study's best)")
    .option("--holdings <file>", "a broker's shares and cash, or weights such as the last list (default: none held)")
    .option("--force", "replace a file that rankfolio did not write");
  addRuleFlags(command.optionsGroup("Orders:"), PICK_RULES)
    .optionsGroup("Newer tables than the study's:")
    .option("--members <file>", "the index's members")
    .option("--benchmark <file>", "the index's prices or weights")
    .option("--fundamentals <file>", "published values (default: the study's file, read again)")
    .option("--sectors <file>", "assets and their sectors");
  addReadingFlags(command)
    .option("--exclude <a,b>", "columns not to read", listFlag)
    .addHelpText("after", EXAMPLES)
    .action(run);
}
