import { z } from "zod";
import { COST_UNITS } from "../costs/units.ts";
import { InputError, suggest } from "../errors.ts";
import { DOUBTS } from "../evaluation/verdict.ts";
import { DEFAULT_MODELS, TEXTBOOK_MODELS } from "../models/named.ts";
import { DEFAULT_MAX_AGE } from "../panel/published.ts";
import { kebabCase } from "../table/names.ts";
import type { TradingSettings } from "../trading/rule.ts";
import type { StudyConfig, TrialSettings } from "./options.ts";

/** A rule with its line of help, and the word that stands for its value there. */
export function rule(type: z.ZodType, value: string, description: string): z.ZodType {
  return type.meta({ description, value });
}

const text = z.string().min(1);
const whole = z.number().int().min(0);
const positive = z.number().positive();
const source = z.custom(
  (value) => typeof value === "string" || (typeof value === "object" && value !== null),
  "expected a file's name",
);
const column = (description: string): z.ZodType => rule(text, "column", description);
const columns = (description: string): z.ZodType => z.array(text).describe(description);

export const UNIVERSE_RULES = {
  members: rule(source, "file", "an index's members: asset, start and end, or date and asset"),
  top: whole.min(2).describe("only this many of the most traded stocks"),
  minMoney: z
    .number()
    .min(0)
    .describe("the least usual daily money (default for prices: a twentieth of the median stock's)"),
  minPrice: z.number().min(0).describe("the least price before adjustment"),
};

export const PRICE_RULES = {
  every: z.enum(["day", "week", "month"]).describe("how often each stock has a row (default: week)"),
  minHistory: whole.min(1).describe("days of trading before a stock enters (default: 63)"),
  formulas: rule(source, "file", 'features of your own: TOML lines of name = "formula"'),
};

export const FUNDAMENTAL_RULES = {
  fundamentals: rule(source, "file", "values that count from the day after they were published"),
  known: column("its publication dates (default: by name, or else each period's end plus a lag)"),
  maxAge: whole.min(1).describe(`the days for which a value counts (default: ${DEFAULT_MAX_AGE})`),
};

export const FEATURE_RULES = {
  features: columns(
    "the features (default: the first file's numeric columns with no other role); +name adds one to those",
  ),
  exclude: columns("columns that are not features"),
};

export const PORTFOLIO_RULES = {
  portfolio: z.enum(["optimal", "decile", "buffer"]).describe("how scores become weights (default: optimal)"),
  longOnly: z.boolean().describe("be fully invested with no short, and be judged against the benchmark"),
  count: whole.min(1).describe("the number of stocks on each side"),
  quantile: positive.max(0.5).describe("the share of stocks on each side of decile and buffer (default: 0.1)"),
  weighting: z.enum(["equal", "inverse-volatility"]).describe("weights within such a side (default: equal)"),
  buffer: z.number().min(1).describe("keep a held stock until it is this many side sizes from the end (default: 3)"),
  smoothing: whole.min(1).max(1000).describe("average scores over this many dates (default: 1)"),
  maxPosition: positive.describe("the largest position (default: 0.03, more for few stocks)"),
  maxLeverage: positive.describe("the largest sum of absolute weights (default: 3)"),
  maxSector: z.number().min(0).max(1).describe("the largest bet on a sector (default: 0, or 0.05 long-only)"),
  maxParticipation: positive.max(1).describe("the largest trade, as a share of the stock's usual daily money"),
  targetRisk: positive
    .max(1)
    .describe("the yearly volatility to aim for, or long-only the tracking error, such as 0.05"),
};

export const COST_RULES = {
  capital: positive.describe("in the prices' currency (default: a tenth of the median stock's daily money)"),
  costBp: z
    .number()
    .min(0)
    .max(10_000)
    .describe("a flat cost a side in basis points, in place of the estimates (default without any: 10)"),
  feeBp: z
    .number()
    .min(0)
    .max(10_000)
    .describe("the commission and tax in estimated costs, in basis points (default: 5)"),
  borrowBp: z
    .number()
    .min(0)
    .describe("the yearly fee on shorts in basis points (default: 30 with estimated costs, else 0)"),
};

/** Each key's rule and its line of help, under the headings of `--help`. */
export const RULE_GROUPS = {
  Models: {
    models: z
      .array(z.union([z.string(), z.looseObject({})]))
      .describe(`models, or none (default: ${DEFAULT_MODELS.join(",")})`),
    preset: z.enum(["textbook"]).describe("six textbook models, one split and deciles"),
    scores: columns("columns of scores made elsewhere, to judge like models; -name turns one round"),
    ...FEATURE_RULES,
    keep: columns("features to use even if they look like leaks"),
    seed: whole.describe("the seed of all sampling (default: 0)"),
  },
  Time: {
    testFrom: rule(
      z.iso.date("expected a date as YYYY-MM-DD"),
      "date",
      "the first date out of sample (default: the later half is tested)",
    ),
    refitMonths: whole.max(1200).describe("months between fits, or 0 for one split (default: 12)"),
    windowYears: positive.describe("train on a rolling window (default: all the past)"),
    embargo: whole.describe("further periods left out before each test (default: 0)"),
    horizon: whole.min(1).max(1000).describe("periods that the return spans (default: 1)"),
    delay: whole
      .max(1)
      .describe("1 trades at the next day's close, 0 at the same close (default: 1 where the data allows)"),
  },
  Universe: UNIVERSE_RULES,
  Portfolio: {
    ...PORTFOLIO_RULES,
    benchmark: rule(source, "file", "an index's prices or weights (default: the equal-weighted universe)"),
  },
  Costs: {
    ...COST_RULES,
    riskFree: rule(
      z.union([z.number(), source]),
      "rate or file",
      "the yearly rate on cash, such as 0.04, or a series (default: none)",
    ),
  },
  Verdict: {
    earlierTrials: whole.describe(
      "trials made before this study, which count against it (default: those made in its folder)",
    ),
    accept: z
      .array(z.enum(Object.keys(DOUBTS)))
      .describe(`doubts that you vouch against: ${Object.keys(DOUBTS).join(", ")}`),
    factors: rule(source, "file", "factor returns by date, for the alpha left after them"),
  },
  "Columns (none takes no column)": {
    return: column("simple returns after each row's date"),
    lateReturn: column("the same returns when trading a day late"),
    sector: column("sectors"),
    volatility: column("volatility known at the date (default: from past returns)"),
    beta: column("beta known at the date (default: from past returns)"),
    cost: column("each stock's whole cost a side"),
    spread: column("each stock's bid-ask spread"),
    borrow: column("each stock's yearly fee on shorts"),
    shortable: column("0 where a stock cannot be shorted"),
    money: column("each stock's usual daily money traded"),
    truth: column("true alpha; adds the oracle reference"),
    returnUnit: z.enum(["fraction", "percent", "log"]).describe("how returns are written (default: fraction)"),
    costUnit: z.enum(COST_UNITS).describe("how costs, spreads and borrow fees are written (default: by name and size)"),
  },
  Prices: PRICE_RULES,
  Fundamentals: FUNDAMENTAL_RULES,
};

export const CONFIG_RULES: Record<keyof StudyConfig, z.ZodType> = Object.assign(
  { grid: z.record(z.string(), z.unknown()) },
  ...Object.values(RULE_GROUPS),
);

export const RUN_RULES = {
  threads: whole.min(1).max(1024).describe("threads to use (default: all cores)"),
  queue: rule(z.string(), "url", "send fits to workers through this redis:// or rediss:// URL"),
};

/** Checks each given value against its rule, and returns those that are set, in the rules' order. */
export function checkOptions<Options extends object>(
  given: Options,
  rules: Readonly<Record<string, z.ZodType>>,
  describe = (key: string) => `--${kebabCase(key)}`,
): Options {
  const values = new Map<string, unknown>(Object.entries(given).filter(([, value]) => value !== undefined));
  for (const [key, value] of values) {
    if (!Object.hasOwn(rules, key)) {
      throw new InputError(`There is no option "${key}". ${suggest(key, Object.keys(rules))}`);
    }
    const [issue] = rules[key].safeParse(value).error?.issues ?? [];
    if (!issue) continue;
    const remedy =
      issue.code === "invalid_value"
        ? suggest(String([value].flat()[Number(issue.path[0] ?? 0)]), issue.values.map(String))
        : `${issue.message}.`;
    throw new InputError(
      `${describe(key)} cannot be ${typeof value === "number" ? value : JSON.stringify(value)}. ${remedy[0].toUpperCase()}${remedy.slice(1)}`,
    );
  }
  return Object.fromEntries(
    Object.keys(rules).flatMap((key) => (values.has(key) ? [[key, values.get(key)]] : [])),
  ) as Options;
}

/** A config with its defaults filled in. */
export type Config = StudyConfig &
  Required<Pick<StudyConfig, "models" | "portfolio" | "refitMonths" | "embargo" | "seed">>;

/** Options that only some portfolios read. Giving one chooses the first of them, unless another is asked for. */
const PORTFOLIO_OPTIONS: Partial<Record<keyof TrialSettings, readonly Config["portfolio"][]>> = {
  buffer: ["buffer"],
  maxPosition: ["optimal"],
  maxLeverage: ["optimal"],
  maxSector: ["optimal"],
  maxParticipation: ["optimal"],
  targetRisk: ["optimal"],
  quantile: ["decile", "buffer"],
  weighting: ["decile", "buffer"],
};

function particularOptions(settings: object): [key: string, portfolios: readonly Config["portfolio"][]][] {
  return Object.entries(PORTFOLIO_OPTIONS).filter(([key]) => key in settings);
}

export function resolveConfig(given: StudyConfig): Config {
  const config = checkOptions(given, CONFIG_RULES);
  const textbook = config.preset === "textbook";
  const asked = { ...config.grid, ...config };
  // A long-short count is the size of two fixed sides, unless the optimiser is asked for.
  const isList = textbook || ("count" in asked && !asked.longOnly);
  const portfolio = config.portfolio ?? particularOptions(asked)[0]?.[1][0] ?? (isList ? "decile" : "optimal");
  if (config.count && config.quantile) {
    throw new InputError("--count and --quantile both set the size of a side. Give one of them.");
  }
  const defaults = {
    models: textbook ? TEXTBOOK_MODELS : DEFAULT_MODELS,
    refitMonths: textbook ? 0 : 12,
    embargo: 0,
    seed: 0,
  };
  return { ...defaults, ...config, portfolio };
}

/** Refuses an option that no trial's portfolio reads, and limits that can never hold together. */
export function checkPortfolios(trials: readonly (TrialSettings & Pick<Config, "portfolio">)[]): void {
  for (const trial of trials) {
    const isRead = ([key, readers]: [string, readonly string[]]): boolean =>
      trials.some((other) => key in other && readers.includes(other.portfolio));
    const unread = particularOptions(trial).find((option) => !isRead(option));
    if (unread) {
      throw new InputError(
        `--${kebabCase(unread[0])} has no effect on the ${trial.portfolio} portfolio. Drop it, or pass --portfolio ${unread[1][0]}.`,
      );
    }
    const { longOnly, count = Infinity, maxPosition = 1, maxLeverage = 1 } = trial;
    if (!longOnly || trial.portfolio !== "optimal" || (count * maxPosition > 1 - 1e-9 && maxLeverage >= 1)) continue;
    const limits =
      maxLeverage < 1 ? `--max-leverage ${maxLeverage}` : `--count ${count} and --max-position ${maxPosition}`;
    throw new InputError(
      `--long-only is fully invested, which cannot hold together with ${limits}. Loosen one of them.`,
    );
  }
}

export function tradingSettings(config: Config): TradingSettings {
  const {
    portfolio,
    quantile = 0.1,
    longOnly = false,
    weighting = "equal",
    buffer = 3,
    smoothing = 1,
    maxLeverage = 3,
  } = config;
  const { count, maxPosition, maxSector, maxParticipation, targetRisk, capital, costBp, feeBp, borrowBp } = config;
  const limits = { count, maxPosition, maxLeverage, maxSector, maxParticipation, targetRisk };
  const drift = config.preset !== "textbook";
  return {
    portfolio,
    quantile,
    longOnly,
    weighting,
    buffer,
    smoothing,
    ...limits,
    capital,
    costBp,
    feeBp,
    borrowBp,
    drift,
  };
}
