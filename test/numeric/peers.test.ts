import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ndcg, rankCorrelation } from "../../src/numeric/ranking-metrics.ts";
import { ascendingOrder, averageRanks, balancedGrades, normalRanks } from "../../src/numeric/ranks.ts";
import { fitRidge } from "../../src/numeric/ridge.ts";
import { columnsOf, expectClose, golden } from "../support.ts";

const fixture = golden("ranks");

test.each(fixture.ranks)("ranks match pandas and scipy: $name", (each) => {
  expectClose(averageRanks(each.values), each.rank, fixture.tolerance);
  expectClose(normalRanks(each.values), each.normal_rank, fixture.tolerance);
  expectClose(balancedGrades(each.values), each.balanced_decile, 0);
});

test.each(fixture.ndcg)(
  "NDCG matches scikit-learn: $name, $gain gain, k $k",
  ({ scores, grades, gain, k, sklearn }) => {
    // scikit-learn gives 0 to a list with nothing to gain; here such a list is left out.
    expectClose(ndcg(scores, grades, { k, gain }), grades.some(Boolean) ? sklearn : NaN, fixture.tolerance);
  },
);

test.each(fixture.ic)("rank correlation matches scipy: $name", ({ scores, returns, spearman }) => {
  expectClose(rankCorrelation(scores, returns), spearman, fixture.tolerance);
});

test("NDCG stays within [0, 1] for 10,001 rows with grades in the thousands", () => {
  const grades = Array.from({ length: 10_001 }, (_, row) => (row * 7919) % 3000);
  expect(ndcg(grades, grades, { k: 1000 })).toBeCloseTo(1, 12);
  const shuffled = ndcg(grades.toReversed(), grades, { k: 1000 });
  expect(shuffled).toBeGreaterThanOrEqual(0);
  expect(shuffled).toBeLessThan(1);
});

test("the sort kernel agrees with a stable sort, whatever the spread of the values", () => {
  const value = fc.oneof(
    fc.double({ min: -1e300, max: 1e300 }),
    fc.integer({ min: -2, max: 2 }),
    fc.constantFrom(NaN, Infinity, -Infinity, 5e-324),
  );
  fc.assert(
    fc.property(fc.array(value, { maxLength: 400, size: "max" }), (values) => {
      const expected = [...values.keys()]
        .filter((row) => !Number.isNaN(values[row]))
        .sort((one, other) => Number(values[one] > values[other]) - Number(values[one] < values[other]));
      expect([...ascendingOrder(values)]).toEqual(expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe("ridge", () => {
  const ridge = golden("ridge");
  test.each(ridge.cases)("matches scikit-learn with penalty $alpha", ({ alpha, coefficients, intercept }) => {
    const model = fitRidge({ features: columnsOf(ridge.X), labels: ridge.y }, { penalty: alpha });
    expectClose(model.coefficients, coefficients, ridge.tolerance);
    expectClose(model.intercept, intercept, ridge.tolerance);
  });

  test("recovers an exact line from chosen rows that span several blocks", () => {
    const x = Array.from({ length: 2001 }, (_, row) => 1e6 + Math.sin(row));
    const rows = Int32Array.from(x.keys()).filter((row) => row % 3 > 0);
    const model = fitRidge(
      { features: [x], labels: Array.from(rows, (row) => 2 * (x[row] - 1e6)), rows },
      { penalty: 0 },
    );
    expect(model.coefficients[0]).toBeCloseTo(2, 8);
  });

  test("refuses a missing value", () => {
    expect(() => fitRidge({ features: [[1, NaN]], labels: [1, 2] })).toThrow(/Feature 0/);
  });
});
