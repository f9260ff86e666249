// A comparison in the manner of Poh, Lim, Zohren and Roberts (arXiv:2012.07149): the past year's return against
// regression, pairwise and listwise rankers, with costs, beta and a ridge baseline to show where each result comes from.
// usage: node examples/momentum-rankers.mjs PRICES
import { buildFeatures, readPrices, study } from "rankfolio";

const panel = buildFeatures(await readPrices(process.argv.slice(2)), { every: "month" });
const learners = ["ridge", "regression", "pairwise", "lambdarank", "listnet", "listmle"];

const { results } = await study(panel, {
  features: [...panel.numbers.keys()].filter((name) => /^(mom|macd)_/.test(name) && name !== "mom_252_21d"),
  scores: ["mom_252_21d"],
  models: learners.map((base) => ({ base, volatilityScaled: true })),
  weighting: "inverse-volatility",
});

const round = (value) => Number(value.toFixed(2));
const table = Object.entries(results.models).map(([name, { sharpe, volatilityCorrelation, realisedBeta }]) => [
  name,
  {
    "gross Sharpe": round(sharpe.gross),
    "from costs": round(sharpe.net - sharpe.gross),
    "from beta": round(sharpe.net - sharpe.netBetaFree),
    "net, beta-free": round(sharpe.netBetaFree),
    "volatility corr.": round(volatilityCorrelation),
    beta: round(realisedBeta),
  },
]);
console.table(Object.fromEntries(table));
console.log(results.verdict.message);
