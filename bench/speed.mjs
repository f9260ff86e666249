// Whole processes and the stages around the fits, on two threads, beside the Python stack where it has such a stage.
// usage: node bench/speed.mjs --python PYTHON [--data FOLDER --recipes FOLDER] [--only study,stages,features,scale]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readPanel, study, syntheticMarket, writePanel } from "rankfolio";
import { selectionPValue } from "../dist/evaluation/bootstrap.js";
import { rankColumns } from "../dist/panel/ranked.js";
import { randomData, SHAPES } from "./shapes.mjs";
import {
  count,
  flags,
  heading,
  here,
  pricesOf,
  python,
  rankfolio,
  REAL_MARKETS,
  row,
  scratch,
  timed,
  wanted,
  writeHonest,
} from "./support.mjs";

const file = scratch("panel.parquet");
const out = ["--out", scratch("study"), "--threads", 2];
const compared = (work, { seconds, megabytes }, peer) =>
  row(work, seconds, peer ?? "", peer ? `${(peer / seconds).toFixed(1)}x` : "", megabytes ? Math.round(megabytes) : "");
const seconds = async (work) => (await timed(work)).seconds;

heading("Work", "Seconds", "Python's", "Ratio", "Peak MB");
await writeHonest(file, syntheticMarket({ seed: 11 }));
let peerStages = {};

if (wanted("study")) {
  const stack = await timed(() => python(here("peer_study.py"), file, scratch("scores.parquet"), 2));
  peerStages = JSON.parse(stack.result).seconds;
  compared(
    "Textbook study, whole process",
    await rankfolio("study", file, "--preset", "textbook", ...out),
    stack.seconds,
  );
  const timings = JSON.parse(readFileSync(scratch("study", "timings.json"), "utf8"));
  compared("Ridge's fit", { seconds: timings.fit.ridge }, peerStages["fit ridge"]);
  compared("Default study, against the same stack", await rankfolio("study", file, ...out), stack.seconds);
  compared(
    "`pick`",
    await rankfolio("pick", scratch("study"), file, "--model", "recommended", "--out", scratch("trades.csv")),
  );
}

if (wanted("stages")) {
  compared(
    "Start-up",
    await rankfolio("study", "--help"),
    await seconds(() => python("-c", "import pandas, sklearn.linear_model, lightgbm, xgboost")),
  );
  const reading = await timed(() => readPanel(file));
  const panel = reading.result;
  compared("Reading", reading, peerStages.reading);
  compared(
    "Ranking",
    await timed(() => rankColumns([...panel.numbers.values()].slice(1), panel.offsets, 2)),
    peerStages.ranking,
  );
  const judged = (portfolio) =>
    timed(() => study(panel, { models: [], scores: ["value"], portfolio, testFrom: "2019-01-01" }));
  const [, decile, optimal] = [await judged("optimal"), await judged("decile"), await judged("optimal")];
  compared("Optimiser over deciles, a model", { seconds: (optimal.seconds - decile.seconds) / 3 });
  const trials = randomData({ dates: 365, stocks: 1, features: 100 }, 0.1).features.map((series) => [...series]);
  compared(
    "Bootstrap of 100 trials",
    await timed(() => selectionPValue(trials, trials[0], { horizon: 1, earlierTrials: 0, seed: 0 })),
  );
  compared(
    "Report, with its libraries",
    await timed(async () => (await import("../dist/report/html/page.js")).renderReport(optimal.result)),
  );
}

for (const market of flags.data && wanted("features") ? Object.keys(REAL_MARKETS) : []) {
  const peer = await seconds(() =>
    python(join(flags.recipes, "weekly_panel.py"), pricesOf(market), scratch("pandas.parquet")),
  );
  compared(`\`features\`, ${market}`, await rankfolio("features", pricesOf(market), "--out", file), peer);
  compared(`Default study, ${market}`, await rankfolio("study", file, ...out));
}

for (const dates of wanted("scale") ? [SHAPES.large.dates / 10, SHAPES.large.dates] : []) {
  const { stocks } = SHAPES.large;
  const { features, labels } = randomData({ ...SHAPES.large, dates }, 0.1);
  await writePanel(file, {
    dates: Int32Array.from(count(dates), (week) => 7 * week),
    offsets: Int32Array.from(count(dates + 1), (week) => week * stocks),
    assets: count(stocks, 1000).map((number) => `S${number}`),
    assetOfRow: new Int32Array(labels.length).map((_, index) => index % stocks),
    numbers: new Map([
      ...features.map((column, index) => [`x${index}`, column]),
      ["ret_next", labels.map((label) => label / 30)],
    ]),
    texts: new Map(),
    joined: new Set(),
  });
  compared(
    `One split of ${labels.length / 1e6} million rows x 50, ridge and regression`,
    await rankfolio("study", file, "--preset", "textbook", "--models", "ridge,regression", ...out),
  );
}
