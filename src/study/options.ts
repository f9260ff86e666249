import type { CostSettings } from "../costs/model.ts";
import type { CostUnit } from "../costs/units.ts";
import type { Doubt } from "../evaluation/verdict.ts";
import type { ReadOptions, Source } from "../io/read-panel.ts";
import type { ReturnUnit } from "../market/returns.ts";
import type { Roles } from "../market/roles.ts";
import type { ModelName, ModelSettings } from "../models/named.ts";
import type { Every, UniverseSettings } from "../panel/recipe.ts";
import type { PortfolioSettings } from "../trading/rule.ts";
import type { SavedFits } from "./fits.ts";
import type { TrialHistory } from "./history.ts";

/** What a trial may have of its own besides its model's settings. Changing only its portfolio or costs repeats no fit. */
export interface TrialSettings extends Partial<PortfolioSettings>, CostSettings {
  /** By default, the panel's own numeric columns that have no other role. `+name` adds a joined column to those. */
  features?: readonly string[];
  /** Columns that are not features. */
  exclude?: readonly string[];
}

/** Lists of values for some settings. Each combination is one trial. */
export type Grid<Settings> = { [Setting in keyof Settings]?: readonly Settings[Setting][] };

/** A built-in model with settings of your own. */
export interface ModelVariant extends ModelSettings, TrialSettings {
  base: ModelName;
  /** The base's name by default. */
  name?: string;
  grid?: Grid<ModelSettings & TrialSettings>;
}

/** Everything that decides a study's results. Each key is also a flag of `rankfolio study`, and a key of its config. */
export interface StudyConfig extends Omit<Roles, "price">, TrialSettings, Omit<UniverseSettings, "members"> {
  /** Applies to every model and every column of scores. */
  grid?: Grid<TrialSettings>;
  /** Features to use even if they predict too well. */
  keep?: readonly string[];
  /** Columns of scores made elsewhere, which are judged like models. A minus sign in front turns one round. */
  scores?: readonly string[];
  /** By default ridge, regression, lambdarank and recommended. An empty list trains none. */
  models?: readonly (ModelName | ModelVariant)[];
  /** The six textbook models, one split, deciles, and turnover between target weights. */
  preset?: "textbook";
  /** The first date out of sample, as YYYY-MM-DD. By default the later half is tested. */
  testFrom?: string;
  /** Periods that the return spans; 1 by default. */
  horizon?: number;
  /** `fraction` by default: 0.01 is 1%. */
  returnUnit?: ReturnUnit;
  /** The unit of the `cost`, `spread` and `borrow` columns, where their names and sizes leave a doubt. */
  costUnit?: CostUnit;
  /** Market days from a date to its trades: 1 by default where the data has day-late returns, and otherwise 0. */
  delay?: 0 | 1;
  /** An index's members: `asset`, `start` and `end` spans, or `date` and `asset` rows. */
  members?: Source;
  /** An index's prices or weights. By default, the equal-weighted universe. */
  benchmark?: Source;
  /** A yearly rate as a fraction, or a series of rates. By default none is paid, but evidence must hold at up to 6%. */
  riskFree?: number | Source;
  /** Factor returns by date, such as Fama and French's, for the alpha that is left after them. */
  factors?: Source;
  /** Doubts that you vouch against. */
  accept?: readonly Doubt[];
  /** For prices: how often each stock has a row; `week` by default. */
  every?: Every;
  /** For prices: the days of trading before a stock enters; 63 by default. */
  minHistory?: number;
  /** For prices: features of your own, as a TOML file of `name = "formula"` lines or as those pairs. */
  formulas?: string | Readonly<Record<string, string>>;
  /** Values that count from the day after they were published. Its numeric columns are features. */
  fundamentals?: Source;
  /** Its column of publication dates, when that has no usual name. */
  known?: string;
  /** The calendar days for which each of its values counts; 460 by default. */
  maxAge?: number;
  /** Months between fits; 12 by default, and 0 for one split. */
  refitMonths?: number;
  /** Train on a rolling window of this many years, not on all the past. */
  windowYears?: number;
  /** Further periods left out between training and testing; 0 by default. */
  embargo?: number;
  /** Trials made before this study on the same data; 0 by default. */
  earlierTrials?: number;
  /** 0 by default. */
  seed?: number;
}

/** How a study is run. Only `history`, `joins` and `reading` can change its results. */
export interface RunOptions {
  /** All cores by default. */
  threads?: number;
  /** Send the fits to `rankfolio worker` processes through the Redis or Valkey server at this URL. */
  queue?: string;
  /** Keep finished fits in this folder, and reuse those that an interrupted run left there. */
  resumeFolder?: string;
  /** What a folder has seen, from `readHistory`. Its trials that this study does not repeat count against it, and its fits are reused. */
  history?: TrialHistory & { readonly fits?: SavedFits };
  /** Tables to join to the panel, such as scores made elsewhere for a study from prices. */
  joins?: readonly Source[];
  /** How to read the tables that the config names. */
  reading?: Pick<ReadOptions, "dateOrder" | "decimal" | "duplicates" | "encoding">;
  /** Stops the study and clears its jobs from the queue. */
  signal?: AbortSignal;
  onProgress?: (finishedFits: number, allFits: number) => void;
  /** The same for the other long stages. */
  onStage?: (stage: string, finished: number, all: number) => void;
  onNotice?: (message: string) => void;
}

export interface StudyOptions extends StudyConfig, RunOptions {}
