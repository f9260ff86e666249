// The jobs that people wait for, as whole processes on two threads, beside the Python stack.
// usage: node bench/speed.mjs [--python PYTHON] [--data FOLDER --recipes FOLDER] [--only prices,features,textbook,small,pick]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPrices, syntheticMarket } from "rankfolio";
import { buildPanel } from "../dist/features/build.js";
import { BUILT_IN_FEATURES, DERIVED_FIELDS } from "../dist/features/built-in.js";
import { QLIB_158 } from "./qlib-158.mjs";
import {
  flags,
  heading,
  here,
  markets,
  newStudy,
  python,
  rankfolio,
  ratio,
  row,
  scratch,
  sized,
  synthPrices,
  timed,
  wanted,
  writeDownloads,
  writeHonest,
} from "./support.mjs";

const panel = scratch("panel.parquet");
const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

if (wanted("prices")) {
  heading(
    "From prices",
    "The script, s",
    "`recommended`, every 24 months",
    "Ratio",
    "Default study",
    "Ratio",
    "Again, at other costs",
  );
  for (const { name, prices, testFrom } of await markets()) {
    const { seconds } = flags.recipes
      ? await python(join(flags.recipes, "expert_prices.py"), prices, testFrom)
      : { seconds: NaN };
    const source = ["--prices", prices, "--test-from", testFrom];
    const alone = await newStudy(...source, "--models", "recommended", "--refit-months", 24);
    const whole = await newStudy(...source);
    const again = await rankfolio("study", ...source, "--capital", 1e7, "--threads", 2, "--out", whole.out);
    row(
      name,
      seconds,
      alone.seconds,
      ratio(seconds, alone.seconds),
      whole.seconds,
      ratio(seconds, whole.seconds),
      again.seconds,
    );
  }
}

if (wanted("features")) {
  const [{ name, prices }] = await markets();
  const table = await readPrices(prices);
  // The peers leave out the features of sectors and of peers.
  const alone = Object.entries(BUILT_IN_FEATURES).filter(([, text]) => !/PeerMean|SectorMean/.test(text));
  const sets = [
    {
      title: "Built-in",
      ours: {},
      names: Object.keys(BUILT_IN_FEATURES),
      theirs: { ...DERIVED_FIELDS, ...Object.fromEntries(alone) },
    },
    { title: "Qlib's 158", ours: QLIB_158, names: Object.keys(QLIB_158), theirs: QLIB_158 },
  ];
  heading(`Features of ${name}`, "Seconds", "In formulas", "pandas", "Ratio", "In formulas", "polars", "Ratio");
  for (const { title, ours, names, theirs } of sets) {
    // Each pass of formulas over the stocks reports its progress from 0. The rest is work that the peers do not do.
    let [inFormulas, reported] = [0, 0];
    const onProgress = (finished) => {
      const now = performance.now() / 1000;
      if (finished > 0) inFormulas += now - reported;
      reported = now;
    };
    const { seconds } = await timed(() =>
      buildPanel(table, { formulas: ours, threads: 2, onProgress }, { from: () => -Infinity, features: names }),
    );
    writeFileSync(scratch("formulas.json"), JSON.stringify(theirs));
    const peers = [];
    for (const library of ["pandas", "polars"]) {
      const { value } = await python(here("peer_formulas.py"), library, prices, scratch("formulas.json"));
      peers.push(value?.seconds);
    }
    const [pandas, polars] = peers;
    row(
      title,
      seconds,
      inFormulas,
      pandas,
      ratio(pandas, seconds),
      ratio(pandas, inFormulas),
      polars,
      ratio(polars, seconds),
    );
  }
}

heading("Work", "Seconds", "Python's", "Ratio");

if (wanted("textbook")) {
  await writeHonest(panel, syntheticMarket({ seed: 11, ...sized({}, { stocks: 30, periods: 60 }) }));
  const stack = await python(here("peer_study.py"), panel, scratch("scores.parquet"), 2);
  const { seconds } = await newStudy(panel, "--preset", "textbook");
  row("Textbook study, 400 stocks x 730 weeks", seconds, stack.seconds, ratio(stack.seconds, seconds));
}

if (wanted("small")) {
  await writeHonest(panel, syntheticMarket({ seed: 12, stocks: 90, periods: 620 }));
  const ours = [];
  const theirs = [];
  while (ours.length < sized(5, 1)) {
    const { out } = await newStudy(panel, "--preset", "textbook", "--models", "regression");
    ours.push(JSON.parse(readFileSync(join(out, "timings.json"), "utf8")).fit.regression);
    const { value } = await python(here("peer_study.py"), panel, scratch("scores.parquet"), 2, 0, "regression");
    theirs.push(value?.seconds["fit regression"]);
  }
  row(
    "Squared-error fit in the command, 90 stocks x 310 weeks",
    median(ours),
    median(theirs),
    ratio(median(theirs), median(ours)),
  );
}

if (wanted("pick")) {
  const prices = await synthPrices(sized(1000, 30), sized(2520, 400));
  const { out } = await newStudy("--prices", prices, "--models", "recommended", "--refit-months", 0);
  const sources = { "one Parquet file": prices, "a CSV file each": await writeDownloads(prices) };
  for (const [title, source] of Object.entries(sources)) {
    const orders = ["--capital", 1e7, "--threads", 2, "--out", scratch("orders.csv")];
    const { seconds } = await rankfolio("pick", out, "--prices", source, ...orders);
    row(`\`pick --prices\`, 1,000 stocks x 10 years, ${title}`, seconds);
  }
}
