import { expect, test } from "vitest";
import { range } from "../../src/numeric/arrays.ts";
import { randomStream } from "../../src/numeric/random.ts";
import { expectClose } from "../support.ts";
import { gradientsAt } from "./gradients-at.ts";

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const bestFirst = (scores, labels) =>
  [...labels.keys()].sort((one, other) => labels[other] - labels[one]).map((row) => scores[row]);

function group(size, spread = 2) {
  const random = randomStream("objectives", size);
  return { labels: range(0, size).map(random), scores: range(0, size).map(() => spread * random()), groups: [size] };
}

const LOSSES = {
  listnet(scores, labels) {
    const logTotal = Math.log(total(scores.map(Math.exp)));
    return -total(labels.map((label, row) => Math.exp(label) * (scores[row] - logTotal))) / total(labels.map(Math.exp));
  },
  listmle: (scores, labels) =>
    total(
      scores.map(
        (score, row) =>
          Math.log(total(scores.filter((_, other) => labels[other] <= labels[row]).map(Math.exp))) - score,
      ),
    ),
  listfold(scores, labels) {
    let loss = 0;
    for (let left = bestFirst(scores, labels); left.length > 1; left = left.slice(1, -1)) {
      const pairs = left.flatMap((high, one) =>
        left.filter((_, other) => other !== one).map((low) => Math.exp(high - low)),
      );
      loss += Math.log(total(pairs)) - (left[0] - left.at(-1));
    }
    return loss;
  },
};

function finiteDifferences(loss, { scores, labels }) {
  const step = 1e-4;
  const at = (row, change) => loss(scores.with(row, scores[row] + change), labels);
  return {
    gradient: scores.map((_, row) => (at(row, step) - at(row, -step)) / (2 * step)),
    hessian: scores.map((_, row) => (at(row, step) - 2 * at(row, 0) + at(row, -step)) / step ** 2),
  };
}

test.each(Object.keys(LOSSES).flatMap((objective) => [1, 2, 9, 12].map((size) => [objective, size])))(
  "%s matches finite differences on %i rows",
  (objective, size) => {
    const ours = gradientsAt({ objective }, group(size));
    const expected = finiteDifferences(LOSSES[objective], group(size));
    expectClose(ours.gradient, expected.gradient, 1e-5);
    if (objective === "listfold") {
      ours.hessian.forEach((bound, row) => expect(bound).toBeGreaterThan(expected.hessian[row] - 1e-4));
    } else expectClose(ours.hessian, expected.hessian, 1e-4);
  },
);

test.each(["listmle", "listfold"])("%s favours no row among equal labels", (objective) => {
  const { gradient } = gradientsAt(
    { objective },
    { labels: [1, 1, 1, 0, 0, 0, 0], scores: [0, 0, 0, 0, 0, 0, 0], groups: [7] },
  );
  expect(new Set(gradient.slice(0, 3)).size).toBe(1);
  expect(new Set(gradient.slice(3)).size).toBe(1);
  expect(gradient[0]).toBeLessThan(0);
});

function naivePairs({ scores, labels }, weight) {
  const result = { gradient: scores.map(() => 0), hessian: scores.map(() => 0) };
  for (const better of scores.keys()) {
    for (const worse of [...scores.keys()].filter((row) => labels[row] < labels[better])) {
      const wrong = 1 / (1 + Math.exp(scores[better] - scores[worse]));
      result.gradient[better] -= weight(better, worse) * wrong;
      result.gradient[worse] += weight(better, worse) * wrong;
      for (const row of [better, worse]) result.hessian[row] += weight(better, worse) * wrong * (1 - wrong);
    }
  }
  return result;
}

test.each([1, 60, 5000])("rank-ic matches a naive pair loop when scores spread over %i", (spread) => {
  const data = group(37, spread);
  const rank = (values, row) => values.filter((value) => value < values[row]).length;
  const gap = (values, one, other) => Math.abs(rank(values, one) - rank(values, other));
  const expected = naivePairs(
    data,
    (one, other) => (12 * gap(data.scores, one, other) * gap(data.labels, one, other)) / (37 ** 3 - 37),
  );
  const ours = gradientsAt({ objective: "rank-ic", normaliseDistance: false, normaliseTotal: false }, data);
  expectClose(ours.gradient, expected.gradient, 1e-5);
  expectClose(ours.hessian, expected.hessian, 1e-5);
});
