// How often the verdict claims evidence where there is none, how often it finds what is there, and whether the
// textbook's trap shows on any seed.
// usage: node bench/evidence.mjs [--only size,power,trap]
import { study, syntheticMarket } from "rankfolio";
import { count, heading, mean, row, wanted } from "./support.mjs";

const exclude = ["analyst_revision"];

/** The same market with each return compounded over `horizon` weeks. */
function overlapped(market, horizon) {
  const [stocks, weekly] = [market.assets.length, market.numbers.get("ret_next")];
  const returns = weekly.map(
    (_, first) => count(horizon).reduce((growth, week) => growth * (1 + weekly[first + week * stocks]), 1) - 1,
  );
  return { ...market, numbers: new Map([...market.numbers, ["ret_next", returns]]) };
}

if (wanted("size")) {
  heading("No alpha, no costs", "Horizon", "Markets", "Evidence claimed");
  const models = ["ridge", { base: "regression", trees: 10 }, { base: "lambdarank", trees: 10 }];
  for (const [horizon, seeds] of [
    [1, count(100)],
    [4, count(100, 100)],
  ]) {
    const claims = { decile: 0, optimal: 0 };
    for (const seed of seeds) {
      const market = overlapped(syntheticMarket({ seed, signal: 0, stocks: 80, periods: 416 }), horizon);
      for (const portfolio of Object.keys(claims)) {
        claims[portfolio] += (
          await study(market, { models, portfolio, horizon, exclude, costBp: 0, seed, threads: 1 })
        ).results.verdict.evidence;
      }
    }
    for (const [portfolio, claimed] of Object.entries(claims)) row(portfolio, horizon, seeds.length, claimed);
  }
}

if (wanted("power")) {
  heading("Seven years, 4 trials", "Markets", "Mean net Sharpe of the true alpha", "Evidence found");
  const results = [];
  for (const seed of count(100)) {
    const market = syntheticMarket({ seed, stocks: 100, periods: 364, signal: 1.9 });
    const options = {
      models: [],
      scores: ["true_alpha", "noise_1", "noise_4", "noise_6"],
      portfolio: "decile",
      threads: 1,
    };
    results.push((await study(market, options)).results);
  }
  row(
    "decile",
    results.length,
    mean(results.map(({ models }) => models.true_alpha.sharpe.netBetaFree)),
    results.filter(({ verdict }) => verdict.evidence).length,
  );
}

if (wanted("trap")) {
  heading("Seeds 0 to 9", "NDCG above the oracle's", "Volatility correlation over 0.8", "Loses without beta");
  const studies = [];
  for (const seed of count(10)) {
    studies.push(
      (await study(syntheticMarket({ seed }), { preset: "textbook", models: ["lambdarank", "ndcg"], exclude, seed }))
        .results.models,
    );
  }
  const tests = [
    (ranker, oracle) => ranker.ndcg > oracle.ndcg,
    (ranker) => ranker.volatilityCorrelation > 0.8,
    (ranker) => ranker.sharpe.netBetaFree < 0,
  ];
  for (const name of ["lambdarank", "ndcg"]) {
    row(name, ...tests.map((holds) => studies.filter((models) => holds(models[name], models.oracle)).length));
  }
}
