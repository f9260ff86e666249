import { z } from "zod";
import { BOOSTER_SETTING_NAMES, resolveSettings } from "../boosting/settings.ts";
import { InputError, suggest } from "../errors.ts";
import { LABEL_FORMS } from "../labels/labels.ts";
import { LIMITS } from "../limits.ts";
import { type Learner, MODEL_NAMES, type ModelSettings, NAMED_MODELS } from "../models/named.ts";
import { checkOptions, kebabCase } from "./config.ts";
import type { ModelVariant, StudyConfig } from "./options.ts";

/** One model with one choice of settings. */
export interface Trial {
  readonly name: string;
  readonly learner: Learner;
  /** The built-in model's settings. */
  readonly usual: ModelSettings;
  /** The user's, which win. */
  readonly given: ModelSettings;
}

const LABEL_RULES = {
  label: z.enum(LABEL_FORMS),
  grades: z.number().int().min(2).max(1000),
  residual: z.boolean(),
  volatilityScaled: z.boolean(),
  labelPeriods: z.number().int().min(1).max(1000),
};

const RULES: Record<Learner, Record<string, z.ZodType>> = {
  ridge: { ...LABEL_RULES, penalty: z.number().min(0) },
  // The engine checks its own settings.
  trees: {
    ...LABEL_RULES,
    side: z.enum(["long", "short", "both"]),
    ...Object.fromEntries(BOOSTER_SETTING_NAMES.map((name) => [name, z.unknown()])),
  },
  recommended: { seed: z.number().int().min(0) },
};

function checkSettings(name: string, learner: Learner, settings: ModelSettings): ModelSettings {
  try {
    const checked = checkOptions(settings, RULES[learner], kebabCase);
    resolveSettings(Object.fromEntries(BOOSTER_SETTING_NAMES.map((setting) => [setting, checked[setting]])));
    return checked;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`In the model ${name}: ${error.message}`) : error;
  }
}

function showValue(value: unknown): string {
  return typeof value === "function" ? value.name : JSON.stringify(value).replaceAll('"', "").replaceAll(",", " ");
}

function expand({ base, name = base, grid = {}, ...settings }: ModelVariant): Trial[] {
  if (base === undefined) {
    throw new InputError(`A model with settings needs a "base" to start from: one of ${MODEL_NAMES.join(", ")}.`);
  }
  if (!MODEL_NAMES.includes(base)) {
    throw new InputError(`--models: there is no model ${JSON.stringify(base)}. ${suggest(String(base), MODEL_NAMES)}`);
  }
  if (typeof name !== "string" || name === "") throw new InputError(`The name of a ${base} model must be text.`);
  const { learner, settings: usual } = NAMED_MODELS[base];
  let combinations: [setting: string, value: unknown][][] = [[]];
  for (const [setting, values] of Object.entries(grid)) {
    if (!Array.isArray(values) || values.length === 0) {
      throw new InputError(`In the grid of ${name}, ${kebabCase(setting)} must be a list of values.`);
    }
    checkTrialCount(combinations.length * values.length);
    combinations = combinations.flatMap((chosen) =>
      values.map((value): typeof chosen => [...chosen, [setting, value]]),
    );
  }
  return combinations.map((chosen) => ({
    name: [name, ...chosen.map(([setting, value]) => `${kebabCase(setting)}=${showValue(value)}`)].join(" "),
    given: checkSettings(name, learner, { ...settings, ...Object.fromEntries(chosen) }),
    learner,
    usual,
  }));
}

function checkTrialCount(count: number): void {
  if (count > LIMITS.trials) {
    throw new InputError(
      `The models make ${count} trials or more, and the limit is ${LIMITS.trials}. Use a smaller grid.`,
    );
  }
}

export function listTrials(models: NonNullable<StudyConfig["models"]>): Trial[] {
  const trials = models.flatMap((model) => expand(typeof model === "string" ? { base: model } : model));
  checkTrialCount(trials.length);
  return trials;
}
