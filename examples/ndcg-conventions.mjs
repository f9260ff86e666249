// Which NDCG tells true alpha from luck? The exponential gain prefers volatility; the linear one barely moves.
import { balancedGrades, ndcg, study, syntheticMarket } from "rankfolio";

const market = syntheticMarket();
const { scores } = await study(market, {
  preset: "textbook",
  models: ["ridge", "lambdarank", "lambdarank-linear"],
  exclude: ["analyst_revision"],
});
const returns = market.numbers.get("ret_next").subarray(-scores.assetOfRow.length);

function meanNdcg(column, options) {
  let total = 0;
  for (let period = 0; period < scores.dates.length; period++) {
    const rows = [scores.offsets[period], scores.offsets[period + 1]];
    total += ndcg(column.subarray(...rows), balancedGrades(returns.subarray(...rows)), options);
  }
  return Number((total / scores.dates.length).toFixed(4));
}

const table = [...scores.numbers].map(([name, column]) => [
  name,
  {
    "top 40, exponential": meanNdcg(column, { k: 40 }),
    "top 40, linear": meanNdcg(column, { k: 40, gain: "linear" }),
    "whole list, linear": meanNdcg(column, { gain: "linear" }),
  },
]);
console.table(Object.fromEntries(table));
