// `recommended` against two hand-built recipes, on the same panels and dates, by their own measure.
// usage: node bench/quality.mjs --python PYTHON --recipes FOLDER [--data FOLDER] [--only real,own,synthetic]
import { join } from "node:path";
import { readPanel, study, syntheticMarket, writePanel } from "rankfolio";
import {
  count,
  flags,
  heading,
  here,
  mean,
  pricesOf,
  python,
  rankfolio,
  REAL_MARKETS,
  row,
  scratch,
  wanted,
  withError,
  writeHonest,
} from "./support.mjs";

const COLUMNS = ["recommended", "expert ridge", "expert trees"];

async function compete(title, panel, file, testFrom) {
  const { weights } = await study(panel, {
    models: ["recommended"],
    testFrom,
    exclude: panel.joined.size > 0 ? ["analyst_revision"] : [],
  });
  await writePanel(scratch("weights.parquet"), weights);
  const sharpes = JSON.parse(
    await python(here("peer_experts.py"), flags.recipes, file, scratch("weights.parquet"), testFrom),
  );
  row(title, ...COLUMNS.map((name) => sharpes[name]), sharpes.oracle ?? "");
  return sharpes;
}

function summarise(title, results) {
  const column = (name) => results.map((sharpes) => sharpes[name]);
  const lead = (name) => withError(results.map((sharpes) => sharpes.recommended - sharpes[name]));
  row(
    `**${title}**`,
    ...COLUMNS.map((name) => mean(column(name))),
    mean(column("oracle")) || "",
    lead("expert ridge"),
    lead("expert trees"),
  );
}

const PANEL_MAKERS = {
  real: (prices, file) => python(join(flags.recipes, "weekly_panel.py"), prices, file),
  own: (prices, file) => rankfolio("features", prices, "--out", file),
};

heading("Market", ...COLUMNS, "true alpha", "lead over ridge", "lead over trees");
for (const [part, makePanel] of Object.entries(PANEL_MAKERS).filter(([name]) => flags.data && wanted(name))) {
  const results = [];
  for (const [market, testFrom] of Object.entries(REAL_MARKETS)) {
    const file = scratch(`${part}-${market}.parquet`);
    await makePanel(pricesOf(market), file);
    results.push(await compete(market, await readPanel(file), file, testFrom));
  }
  summarise(part === "real" ? "Real, the recipes' features" : "Real, our features", results);
}

const all = [];
for (const [index, alpha] of wanted("synthetic") ? ["linear", "interactions", "thresholds"].entries() : []) {
  // No seed from 100 up was used in designing the model.
  for (const seed of count(7, 100 + 7 * index)) {
    const market = syntheticMarket({ seed, alpha });
    await writeHonest(scratch("synthetic.parquet"), market);
    all.push(await compete(`${alpha} ${seed}`, market, scratch("synthetic.parquet"), "2019-01-01"));
  }
  summarise(alpha, all.slice(-7));
}
if (all.length > 0) summarise("All synthetic", all);
