// Do pairs drawn from the whole list, not from its head, remove the bet on volatility? And does the portfolio gain?
import { formatResults, study, syntheticMarket } from "rankfolio";

const { results } = await study(syntheticMarket(), {
  preset: "textbook",
  models: ["ridge", "pairwise", "pairwise-random"],
  exclude: ["analyst_revision"],
});
console.log(formatResults(results));
