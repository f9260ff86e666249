// Does a second ranker, trained on inverted grades, find the stocks to short? It finds the calm ones to buy instead.
import { study, syntheticMarket } from "rankfolio";

const { results } = await study(syntheticMarket(), {
  preset: "textbook",
  models: ["lambdarank", "lambdarank-short"],
  exclude: ["analyst_revision"],
});

for (const name of ["lambdarank", "lambdarank-short"]) {
  const { volatilityCorrelation, ic } = results.models[name];
  console.log(`${name}: correlation with volatility ${volatilityCorrelation.toFixed(2)}, IC ${ic.toFixed(4)}`);
}
