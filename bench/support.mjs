import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { writePanel } from "rankfolio";

const text = { type: "string" };

/** `--python` has the peers installed; `--data` and `--recipes` are folders; `--only` picks parts by name. */
export const { values: flags } = parseArgs({
  options: { python: { ...text, default: "python3" }, data: text, recipes: text, only: text },
});

export const wanted = (part) => flags.only?.split(",").includes(part) ?? true;
export const here = (name) => fileURLToPath(new URL(name, import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "rankfolio-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
export const scratch = (...names) => join(folder, ...names);

/** Each price file of the `--data` folder, and the first date to test on it. */
export const REAL_MARKETS = {
  "sp500-2010-2022": "2014-01-01",
  "sp500-members-2013-2018": "2016-01-01",
  "nasdaq-2005-2017": "2009-01-01",
  "shanghai-2011-2023": "2015-01-01",
};
export const pricesOf = (market) => join(flags.data, "prices", `${market}.parquet`);

export async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - started) / 1000 };
}

const run = (program, args) => promisify(execFile)(program, args.map(String), { maxBuffer: 2 ** 28 });

/** Runs a Python script, and returns what it printed. */
export async function python(script, ...args) {
  return (await run(flags.python, ["-B", "-W", "ignore", script, ...args])).stdout;
}

/** Runs the command as a whole process. */
export async function rankfolio(...args) {
  const reportPeak = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";
  const { result, seconds } = await timed(() =>
    run(process.execPath, ["--import", reportPeak, here("../dist/cli/main.js"), ...args]),
  );
  return { seconds, stdout: result.stdout, megabytes: Number(/peak (\d+)\s*$/.exec(result.stderr)[1]) / 1024 };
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

/** A mean with its standard error. */
export function withError(values) {
  const error = Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)) / (values.length - 1));
  return `${mean(values).toFixed(2)} ± ${error.toFixed(2)}`;
}

/** Prints one row of a Markdown table, as soon as it is known. */
export function row(...cells) {
  const show = (cell) =>
    typeof cell === "number" && !Number.isInteger(cell) ? cell.toFixed(Math.abs(cell) < 0.1 ? 3 : 2) : cell;
  console.log(`| ${cells.map(show).join(" | ")} |`);
}

export function heading(...cells) {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}
