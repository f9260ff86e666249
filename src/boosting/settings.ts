import { InputError, suggest } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Gain } from "../numeric/ranking-metrics.ts";
import type { CustomObjective } from "./objectives/objective.ts";
import { OBJECTIVE_NAMES, type ObjectiveName } from "./objectives/table.ts";

/** How trees are grown and what they minimise. Defaults are LightGBM's. */
export interface BoosterSettings {
  /** The loss, by name or as a function. */
  objective: ObjectiveName | CustomObjective;
  /** Boosting rounds. */
  trees: number;
  learningRate: number;
  /** Split the leaf with the greatest gain next, or finish each level first. */
  growth: "leaf-wise" | "depth-wise";
  /** The most leaves in a tree. */
  leaves: number;
  /** The most splits between the root and a leaf; 0 for no limit. */
  depth: number;
  /** The fewest rows in a leaf. As in LightGBM, rows are estimated from their share of the hessian. */
  minLeafRows: number;
  /** The least sum of hessians in a leaf. */
  minLeafWeight: number;
  /** A split must gain more than this. */
  minGain: number;
  l1: number;
  l2: number;
  /** The chance that a row is used for a tree. */
  rowFraction: number;
  /** Rounds between fresh samples of rows. */
  resampleEvery: number;
  /** The share of features that each tree may use. */
  featureFraction: number;
  /** The most bins for a feature's values, up to 255. */
  bins: number;
  /** Whose habits settle equal splits, unseen missing values and the rounding of `featureFraction`. */
  conventions: "lightgbm" | "xgboost";
  /** What a grade is worth, for `lambdarank` and `ndcg`. */
  gain: Gain;
  /** Only pairs with a row among this many highest scores count; 0 for the peer's own default, 30 or 32. */
  truncation: number;
  /** When above 0, each row draws this many partners from its whole group, and `truncation` is not used. */
  randomPairs: number;
  /** The steepness of the pair loss. */
  sigmoid: number;
  /** Divide a pair's weight by the distance between its scores. */
  normaliseDistance: boolean;
  /** Damp groups whose gradients are large. */
  normaliseTotal: boolean;
  seed: number;
}

interface Rule<Value> {
  readonly default: Value;
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
}

function whole(fallback: number, least: number, most = Number.MAX_SAFE_INTEGER): Rule<number> {
  const expected =
    most === Number.MAX_SAFE_INTEGER
      ? `a whole number of at least ${least}`
      : `a whole number from ${least} to ${most}`;
  return {
    default: fallback,
    expected,
    accepts: (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
  };
}

function amount(fallback: number, expected: string, test: (value: number) => boolean): Rule<number> {
  return { default: fallback, expected, accepts: (value) => Number.isFinite(value) && test(Number(value)) };
}

function choice<Value>(
  values: readonly Value[],
  other?: { name: string; test: (value: unknown) => boolean },
): Rule<Value> {
  const expected = `one of ${values.join(", ")}${other ? `, or ${other.name}` : ""}`;
  return {
    default: values[0],
    expected,
    accepts: (value) => values.includes(value as Value) || other?.test(value) === true,
  };
}

const atLeastZero = (fallback: number): Rule<number> => amount(fallback, "0 or more", (value) => value >= 0);
const positive = (fallback: number): Rule<number> => amount(fallback, "above 0", (value) => value > 0);
const fraction = amount(1, "above 0 and at most 1", (value) => value > 0 && value <= 1);

function isGainList(value: unknown): boolean {
  return (
    Array.isArray(value) &&
    value.every((gain, grade) => Number.isFinite(gain) && gain >= (value[grade - 1] ?? -Infinity))
  );
}

// Plain rules rather than a schema library: every worker thread loads this file.
const RULES: { [Name in keyof BoosterSettings]: Rule<BoosterSettings[Name]> } = {
  objective: choice(OBJECTIVE_NAMES, { name: "a function", test: (value) => typeof value === "function" }),
  trees: whole(100, 1, 100_000),
  learningRate: positive(0.1),
  growth: choice(["leaf-wise", "depth-wise"]),
  leaves: whole(31, 2, LIMITS.leaves),
  depth: whole(0, 0),
  minLeafRows: whole(20, 0),
  minLeafWeight: atLeastZero(0.001),
  minGain: atLeastZero(0),
  l1: atLeastZero(0),
  l2: atLeastZero(0),
  rowFraction: fraction,
  resampleEvery: whole(1, 1),
  featureFraction: fraction,
  bins: whole(255, 2, 255),
  conventions: choice(["lightgbm", "xgboost"]),
  gain: choice<Gain>(["exponential", "linear"], { name: "a list of gains that never fall", test: isGainList }),
  truncation: whole(0, 0, 2 ** 30),
  randomPairs: whole(0, 0, 1000),
  sigmoid: positive(1),
  normaliseDistance: choice([true, false]),
  normaliseTotal: choice([true, false]),
  seed: whole(0, 0),
};

export const BOOSTER_SETTING_NAMES = Object.keys(RULES) as (keyof BoosterSettings)[];

/** Checks the given settings and fills in the rest. */
export function resolveSettings(given: Partial<BoosterSettings>): BoosterSettings {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(RULES, name));
  if (unknown) throw new InputError(`There is no setting "${unknown}". ${suggest(unknown, BOOSTER_SETTING_NAMES)}`);
  const entries = BOOSTER_SETTING_NAMES.map((name) => {
    const value = given[name] ?? RULES[name].default;
    if (!RULES[name].accepts(value)) {
      throw new InputError(`The setting "${name}" is ${JSON.stringify(value)}, but must be ${RULES[name].expected}.`);
    }
    return [name, value];
  });
  return Object.fromEntries(entries) as BoosterSettings;
}
