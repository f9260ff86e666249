import { readFileSync } from "node:fs";
import { expect } from "vitest";

/** A fixture of the peers' outputs, with null read as NaN. */
export function golden(name) {
  return JSON.parse(readFileSync(new URL(`golden/${name}.json`, import.meta.url), "utf8"), (_, value) => value ?? NaN);
}

export function columnsOf(rows) {
  return rows[0].map((_, column) => Float64Array.from(rows, (row) => row[column]));
}

/** Passes when each value is within tolerance x max(1, |expected|), and NaN exactly where expected. */
export function expectClose(actual, expected, tolerance) {
  const [got, wanted] = [actual, expected].map((values) =>
    typeof values === "number" ? [values] : Array.from(values),
  );
  expect(got.length).toBe(wanted.length);
  const misses = wanted
    .map((value, index) => ({ index, expected: value, actual: got[index] }))
    .filter(
      (pair) =>
        !Object.is(pair.actual, pair.expected) &&
        !(Math.abs(pair.actual - pair.expected) <= tolerance * Math.max(1, Math.abs(pair.expected))),
    );
  expect(misses.slice(0, 3)).toEqual([]);
}
