import { range } from "../../src/numeric/arrays.ts";
import type { Panel } from "../../src/panel/panel.ts";
import type { StudyOptions } from "../../src/study/options.ts";
import type { Study } from "../../src/study/results.ts";
import { study } from "../../src/study/study.ts";
import { LEAKY_FEATURE, syntheticMarket } from "../../src/synthetic/market.ts";

export const MARKET = syntheticMarket({ stocks: 60, periods: 160 });

/** Each tries to leave its element, attribute or comment, and to add an element of the class `injected`. */
export const HOSTILE = {
  model: `</text></svg><img class=injected src=x.png>`,
  score: `"'><script class=injected>console.error(1)</script>`,
  feature: `</pre><b class=injected>&amp;`,
  leak: `--></summary><i class=injected>\u202E\u0000\nline`,
  sector: `<a class=injected>銀行`,
  ticker: `=1+1<u class=injected>`,
  long: "W".repeat(400),
};

export function smallStudy(options: StudyOptions = {}, panel: Panel = MARKET): Promise<Study> {
  return study(panel, { models: ["ridge"], portfolio: "decile", threads: 1, ...options });
}

export function withColumns(columns: Record<string, Float32Array | Float64Array>): Panel {
  return { ...MARKET, numbers: new Map([...MARKET.numbers, ...Object.entries(columns)]) };
}

export function hostileStudy(): Promise<Study> {
  const renamed = { ret_1w: HOSTILE.feature, value: HOSTILE.score, [LEAKY_FEATURE]: HOSTILE.leak };
  const sector = MARKET.texts.get("sector")!;
  const panel: Panel = {
    ...MARKET,
    assets: MARKET.assets.map((asset) => HOSTILE.ticker + asset),
    numbers: new Map([...MARKET.numbers].map(([name, column]) => [renamed[name] ?? name, column])),
    texts: new Map([["sector", { ...sector, labels: sector.labels.map((label) => HOSTILE.sector + label) }]]),
  };
  const models = [HOSTILE.model, HOSTILE.long, "constructor"].map((name, index) => ({
    base: "ridge" as const,
    name,
    penalty: 1000 ** index,
  }));
  const features = [HOSTILE.feature, HOSTILE.leak, "size", "vol_63d"];
  return smallStudy({ models: ["ridge", ...models], scores: [HOSTILE.score], features }, panel);
}

/** A study of ridge blown up to many trials, features and daily dates, without fitting them. */
export function enlarged(base: Study, size: { trials: number; features: number; dates: number }): Study {
  const { results, history } = base;
  const { ridge } = results.models;
  const names = range(1, size.trials).map((trial) => `regression leaves=${trial} learning-rate=0.05`);
  const features = range(0, size.features).map((feature) => `feature_number_${feature}`);
  const shares = Object.fromEntries(features.map((feature) => [feature, 1 / features.length]));
  const trials = names.map((name, index) => [
    name,
    { ...ridge, ndcg: ridge.ndcg + Math.sin(index) / 50, sharpe: { ...ridge.sharpe, netBetaFree: 5 + index / 1000 } },
  ]);
  const repeated = (values: readonly number[]): number[] =>
    range(0, size.dates).map((at) => values[at % values.length]);
  const series = Object.fromEntries(
    Object.entries(history.models.get("ridge")!).map(([field, values]) => [field, repeated(values)]),
  );
  const models = { ...results.models, ...Object.fromEntries(trials) };
  const importance = Object.fromEntries(["ridge", ...names].map((name) => [name, shares]));
  return {
    ...base,
    results: {
      ...results,
      data: { ...results.data, features },
      models,
      verdict: { ...results.verdict, best: names.at(-1)!, trials: size.trials },
      findings: names.map((subject) => ({
        code: "beta-bet",
        subject,
        message: `${subject} ${"and so on ".repeat(200)}`,
      })),
      folds: results.folds.map((fold) => ({ ...fold, importance })),
      config: { ...results.config, features },
    },
    history: {
      dates: range(12_000, 12_000 + size.dates),
      models: new Map(Object.keys(models).map((name) => [name, series])) as Study["history"]["models"],
    },
  };
}
