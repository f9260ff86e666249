import { expect, test } from "vitest";
import { study, syntheticMarket } from "../../src/index.ts";
import { correlation } from "../../src/numeric/moments.ts";

async function run(market, options = {}) {
  const { scores, results } = await study(syntheticMarket({ stocks: 150, periods: 260, ...market }), {
    preset: "textbook",
    models: ["ridge", "recommended"],
    exclude: ["analyst_revision"],
    ...options,
  });
  const likeness = (model) => correlation(scores.numbers.get(model), scores.numbers.get("oracle"));
  return { likeness, choices: results.folds[0].choices.recommended };
}

test("it finds interactions that ridge cannot", async () => {
  const { likeness } = await run({ alpha: "interactions", signal: 4 }, { costBp: 0 });
  expect(likeness("recommended")).toBeGreaterThan(0.8);
  expect(likeness("recommended")).toBeGreaterThan(likeness("ridge") + 0.15);
});

test("it leans on its terms where the alpha is linear", async () => {
  const { likeness, choices } = await run({ alpha: "linear", signal: 4 }, { costBp: 0 });
  expect(choices.treeShare).toBeLessThan(0.5);
  expect(likeness("recommended")).toBeGreaterThan(0.85);
});

test("it aims further ahead as trading costs more", async () => {
  const ahead = async (costBp) => (await run({ stocks: 40 }, { costBp })).choices.periodsAhead;
  expect(await ahead(0)).toBe(1);
  expect(await ahead(40)).toBeGreaterThan(await ahead(5));
});
