// Fits and prediction through the library, beside LightGBM and XGBoost.
// usage: node bench/speed-fits.mjs --python PYTHON [--only small,usual,wide,deep,large]
import { fitBooster, lightgbmSettings, rankCorrelation } from "rankfolio";
import { libraryOf, ourFit, peerFit } from "./fits.mjs";
import { parametersFor, randomData, SHAPES } from "./shapes.mjs";
import { heading, row, timed, wanted } from "./support.mjs";

const REGRESSIONS = ["regression", "reg:squarederror"];
const EVERY = [...REGRESSIONS, "lambdarank", "rank:ndcg", "rank:pairwise"];
const OBJECTIVES = { small: EVERY, usual: EVERY, wide: EVERY.slice(0, 4), deep: EVERY.slice(0, 4), large: REGRESSIONS };

heading(
  "Shape",
  "Peer",
  "Threads",
  "Fit, s",
  "Peer's",
  "Ratio",
  "Predict, s",
  "Peer's",
  "Ratio",
  "Likeness to the truth",
  "Peer's",
);
for (const [name, shape] of Object.entries(SHAPES).filter(([each]) => wanted(each))) {
  const data = randomData(shape, 0.1);
  const unseen = randomData({ ...shape, dates: Math.min(shape.dates, 364) }, 0.7);
  for (const objective of OBJECTIVES[name]) {
    const set = {
      features: data.features,
      groups: data.groups,
      labels: REGRESSIONS.includes(objective) ? data.labels : data.grades,
    };
    const parameters = parametersFor(objective, shape);
    for (const threads of name === "usual" ? [1, 2] : [2]) {
      const ours = await ourFit(set, unseen.features, parameters, threads, name === "large" ? 1 : 2);
      const peer = await peerFit(set, unseen.features, parameters, threads);
      const times = ["fit", "predict"].flatMap((stage) => [
        ours[stage],
        peer[stage],
        `${(peer[stage] / ours[stage]).toFixed(1)}x`,
      ]);
      row(
        name,
        `${libraryOf(parameters)} ${objective}`,
        threads,
        ...times,
        ...[ours, peer].map(({ scores }) => rankCorrelation(scores, unseen.truth)),
      );
    }
  }
  if (name === "large") {
    const fit = (threads) =>
      timed(() => fitBooster(data, { ...lightgbmSettings(parametersFor("regression", shape)), threads }));
    const [one, two] = [await fit(1), await fit(2)];
    row(name, "ourselves on one thread", 2, two.seconds, one.seconds, `${(one.seconds / two.seconds).toFixed(2)}x`);
  }
  for (const objective of name === "usual" ? ["rank-ic", "listnet", "listmle", "listfold"] : []) {
    row(
      name,
      `none for ${objective}`,
      2,
      (
        await timed(() =>
          fitBooster(data, { ...lightgbmSettings(parametersFor("regression", shape)), objective, threads: 2 }),
        )
      ).seconds,
    );
  }
}
