import { randomNormal } from "d3-random";
import { expect, test } from "vitest";
import { overfittingProbability } from "../../src/evaluation/overfitting.ts";
import { reachVerdict } from "../../src/evaluation/verdict.ts";
import { range } from "../../src/numeric/arrays.ts";
import { mean, sum } from "../../src/numeric/moments.ts";
import { randomStream } from "../../src/numeric/random.ts";

const WEEKS = 364;

/** Seven years of weekly returns with a given true Sharpe ratio, each summed over the horizon. */
function series(seed, sharpe = 0, horizon = 1) {
  const weekly = range(0, WEEKS + horizon).map(
    randomNormal.source(randomStream("verdict", ...seed))(sharpe / Math.sqrt(52), 1),
  );
  return range(0, WEEKS).map((week) => sum(weekly.slice(week, week + horizon)));
}

function verdictOf(trials, { horizon = 1, earlierTrials = 0 } = {}) {
  const named = trials.map((trial, index) => ({
    name: index === 0 ? "ridge" : `trial ${index}`,
    ...(Array.isArray(trial) ? { returns: trial } : trial),
  }));
  return reachVerdict(named, { horizon, periodsPerYear: 52 }, { earlierTrials, seed: 0 });
}

test.each([
  [1, 1],
  [6, 1],
  [1, 5],
  [6, 5],
])("%i worthless trials with horizon %i show evidence about one time in twenty", (trials, horizon) => {
  const rate = mean(
    range(0, 200).map((seed) =>
      Number(
        verdictOf(
          range(0, trials).map((trial) => series([seed, trial], 0, horizon)),
          { horizon },
        ).evidence,
      ),
    ),
  );
  // The 99th percentile of 200 draws at 5%.
  expect(rate).toBeLessThanOrEqual(0.09);
  expect(rate).toBeGreaterThan(0);
});

test("a true Sharpe ratio of 1.5 among four trials is found at least four times in five", () => {
  expect(
    mean(
      range(0, 50).map((seed) =>
        Number(verdictOf([0, 0, 0, 1.5].map((sharpe, trial) => series([seed, trial], sharpe))).evidence),
      ),
    ),
  ).toBeGreaterThan(0.8);
});

test("evidence must hold a day late too", () => {
  const returns = series([1], 3);
  expect(verdictOf([{ returns, lateReturns: returns }]).evidence).toBe(true);
  expect(verdictOf([{ returns, lateReturns: series([1], -1) }])).toMatchObject({
    evidence: false,
    message: expect.stringContaining("a day late"),
  });
});

test("earlier trials count against the evidence, and copies of one trial do not", () => {
  const noise = series([2]);
  // A mean of 2.4 standard errors.
  const returns = noise.map((value) => value - mean(noise) + 2.4 / Math.sqrt(WEEKS));
  expect(verdictOf([returns]).evidence).toBe(true);
  expect(verdictOf([returns, returns, returns]).pValue).toBe(verdictOf([returns]).pValue);
  expect(verdictOf([returns], { earlierTrials: 50 })).toMatchObject({ evidence: false, trials: 51 });
});

test("beating ridge is a test of its own", () => {
  expect(verdictOf([series([3]), series([4], 3)]).beatsRidge).toBe(true);
  expect(
    verdictOf([series([3], 3), series([3], 3).map((value, week) => value + 0.01 + 0.5 * (-1) ** Math.floor(week / 7))])
      .beatsRidge,
  ).not.toBe(true);
});

test("a few weeks are never evidence", () => {
  expect(verdictOf([series([5], 30).slice(0, 8)])).toMatchObject({ evidence: false, pValue: NaN });
});

test("overfitting is even odds among worthless trials, and nil beside a good one", () => {
  const worthless = (seed) => range(0, 6).map((trial) => series([seed, trial]));
  expect(mean(range(0, 40).map((seed) => overfittingProbability(worthless(seed))))).toBeCloseTo(0.5, 0.8);
  expect(overfittingProbability([...worthless(0), series([9], 5)])).toBe(0);
});
