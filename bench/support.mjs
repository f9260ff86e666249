import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { readPrices, writePanel } from "rankfolio";
import { formatDate } from "../dist/table/days.js";

/**
 * `--python` has the peers installed, and without it their columns stay empty. `--data` and `--recipes` are folders, `--only`
 * picks parts by name, and `--smoke` only shows that a script still runs, on tiny inputs.
 */
export const { values: flags } = parseArgs({
  options: {
    python: { type: "string" },
    data: { type: "string" },
    recipes: { type: "string" },
    only: { type: "string" },
    markets: { type: "string" },
    smoke: { type: "boolean" },
  },
});

export const wanted = (part) => flags.only?.split(",").includes(part) ?? true;
export const sized = (full, tiny) => (flags.smoke ? tiny : full);
export const here = (name) => fileURLToPath(new URL(name, import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "rankfolio-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
export const scratch = (...names) => join(folder, ...names);

export async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - started) / 1000 };
}

const run = (program, args) => promisify(execFile)(program, args.map(String), { maxBuffer: 2 ** 28 });

/** Runs a Python script as a whole process. `value` is what it printed, read as JSON. */
export async function python(...args) {
  if (!flags.python) return { seconds: NaN, value: undefined };
  const { result, seconds } = await timed(() => run(flags.python, ["-B", "-W", "ignore", ...args]));
  return { seconds, value: /^[[{]/.test(result.stdout) ? JSON.parse(result.stdout) : result.stdout };
}

/** Runs the command as a whole process. */
export async function rankfolio(...args) {
  const reportPeak = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";
  const { result, seconds } = await timed(() =>
    run(process.execPath, ["--import", reportPeak, here("../dist/cli/main.js"), ...args]),
  );
  return { seconds, stdout: result.stdout, megabytes: Number(/peak (\d+)\s*$/.exec(result.stderr)?.[1]) / 1024 };
}

let studies = 0;

/** Runs a study on two threads into a new folder, so that it reuses no fit and counts no earlier trial. */
export async function newStudy(...args) {
  const out = scratch(`study-${++studies}`);
  return { ...(await rankfolio("study", ...args, "--threads", 2, "--out", out)), out };
}

/** Writes synthetic daily prices, and returns their file. */
export async function synthPrices(stocks, days) {
  await rankfolio("synth", "--stocks", stocks, "--days", days, "--out", scratch(`prices-${stocks}-${days}`));
  return scratch(`prices-${stocks}-${days}`, "prices.parquet");
}

/** Writes a file of prices again as a CSV file for each stock, and returns their folder. */
export async function writeDownloads(file) {
  const { assets, offsets, days, numbers, sectors } = await readPrices(file);
  const columns = [...numbers.values()];
  const line = (at) => [formatDate(days[at]), ...columns.map((column) => Number(column[at].toFixed(4)))].join();
  mkdirSync(scratch("downloads"));
  assets.forEach((asset, at) => {
    const lines = count(offsets[at + 1] - offsets[at], offsets[at]).map(line);
    writeFileSync(scratch("downloads", `${asset}.csv`), [["date", ...numbers.keys()], ...lines].join("\n"));
  });
  const sectorLines = assets.map((asset, at) => [asset, sectors?.labels[sectors.codes[offsets[at]]]]);
  writeFileSync(scratch("downloads", "sectors.csv"), ["asset,sector", ...sectorLines].join("\n"));
  return scratch("downloads");
}

const FIRST_TEST_DATES = {
  "sp500-2010-2022": "2014-01-01",
  "sp500-members-2013-2018": "2016-01-01",
  "nasdaq-2005-2017": "2009-01-01",
  "shanghai-2011-2023": "2015-01-01",
};

/** The price files of the `--data` folder that `--markets` picks by the starts of their names, or else a synthetic one. */
export async function markets() {
  if (!flags.data) {
    return [{ name: "synthetic", prices: await synthPrices(sized(500, 30), sized(3000, 700)), testFrom: "2014-01-01" }];
  }
  return Object.entries(FIRST_TEST_DATES)
    .filter(([name]) => flags.markets?.split(",").some((start) => name.startsWith(start)) ?? true)
    .map(([name, testFrom]) => ({ name, prices: `${flags.data}/prices/${name}.parquet`, testFrom }));
}

/** Writes a synthetic market with nothing in it that a user would not have. */
export function writeHonest(path, market) {
  const numbers = new Map(
    [...market.numbers].filter(([name]) => name !== "analyst_revision" && !market.joined.has(name)),
  );
  return writePanel(path, { ...market, numbers });
}

export const count = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
export const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;
export const ratio = (slow, fast) => (slow ? `${(slow / fast).toFixed(1)}x` : "");

/** A mean with its standard error. */
export function withError(values) {
  const error = Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)) / (values.length - 1));
  return `${mean(values).toFixed(2)} ± ${error.toFixed(2)}`;
}

function show(cell) {
  if (typeof cell !== "number" || Number.isInteger(cell)) return cell;
  return Number.isNaN(cell) ? "" : cell.toFixed(Math.abs(cell) < 0.1 ? 3 : Math.abs(cell) < 20 ? 2 : 0);
}

/** Prints one row of a Markdown table, as soon as it is known. */
export function row(...cells) {
  console.log(`| ${cells.map(show).join(" | ")} |`);
}

export function heading(...cells) {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}
