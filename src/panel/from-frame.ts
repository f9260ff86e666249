import { InputError } from "../errors.ts";
import type { NumberColumn, TextColumn } from "../table/column.ts";
import { formatDate } from "../table/days.ts";
import { type DecimalMark, type Frame, placeOf } from "../table/frame.ts";
import {
  findAsset,
  findDate,
  holdsCodes,
  isIndexName,
  isLabelName,
  missingColumn,
  noteLookAlikes,
  parseAssets,
  parseTexts,
} from "../table/keys.ts";
import { findColumn } from "../table/names.ts";
import { type DateOrder, differInTime, parseDates } from "../table/parse-dates.ts";
import { parseNumbers } from "../table/parse-numbers.ts";
import { arrange, type DuplicateRule, type LooseRows, type Referee } from "./arrange.ts";
import type { Panel } from "./panel.ts";
import type { Recipe } from "./recipe.ts";

/** How to understand a table. Every option is needed only where the table leaves a doubt. */
export interface TableOptions {
  /** The date column, when it has no usual name. */
  readonly date?: string;
  /** The asset column, when it has no usual name. */
  readonly asset?: string;
  /** The sector column, which is read as text even when it holds numeric codes. */
  readonly sector?: string;
  readonly dateOrder?: DateOrder;
  readonly decimal?: DecimalMark;
  /** The encoding of text files, such as `shift_jis`. It is guessed without this. */
  readonly encoding?: string;
  /** Settles rows that disagree about one date and asset. Identical rows always count once. */
  readonly duplicates?: DuplicateRule;
  /** Columns not to read. Each stays in the panel as text with no values. */
  readonly exclude?: readonly string[];
  /** Told of anything that was set aside or changed. */
  readonly onNotice?: (message: string) => void;
}

/** A table keyed by date and asset, or by asset alone, in which case its panel has one meaningless date. */
export interface KeyedTable {
  readonly source: string;
  readonly panel: Panel;
  readonly dated: boolean;
}

/** Whether `name` is among `wanted`, however it is spelled. */
export function isAmong(name: string, wanted: readonly (string | undefined)[] = []): boolean {
  return (
    findColumn(
      [name],
      wanted.filter((other) => other !== undefined),
    ) !== undefined
  );
}

/** The refusal of two rows, found at `places`, that disagree about `subject`. */
export function conflictError(places: string, subject: string, column: string): InputError {
  return new InputError(
    `${places}: two rows for ${subject} differ in "${column}". ` +
      "Remove one, or pass --duplicates first or --duplicates last to choose.",
  );
}

/** The refusal of a table with several times in one day. */
export function intradayError(source: string, day: number): InputError {
  return new InputError(
    `${source} holds intraday rows (several times on ${formatDate(day)}). Give one row a day for each asset, or remove the file.`,
  );
}

export function typeColumns(
  frame: Frame,
  names: string[],
  options: TableOptions,
): Pick<LooseRows, "numbers" | "texts"> {
  const numbers = new Map<string, NumberColumn>();
  const texts = new Map<string, TextColumn>();
  for (const name of names) {
    const raw = frame.columns.get(name)!;
    if (options.exclude?.includes(name)) {
      texts.set(name, { codes: new Int32Array(frame.rowCount).fill(-1), labels: [] });
      continue;
    }
    const isText = isLabelName(name) || isAmong(name, [options.sector]) || holdsCodes(name, raw);
    const values = isText ? undefined : parseNumbers(frame, name, { decimal: options.decimal, canExclude: true });
    if (values === undefined) texts.set(name, parseTexts(raw));
    else if (!isIndexName(name)) numbers.set(name, values);
    else options.onNotice?.(`${frame.source}: left out "${name}", a row index or a column without a name.`);
  }
  return { numbers, texts };
}

/** Types, sorts and checks a frame, and empties it so that its memory can be reused. */
export function keyFrame(frame: Frame, options: TableOptions, dates: "required" | "optional"): KeyedTable {
  const { source, rowCount } = frame;
  if (rowCount === 0) throw new InputError(`${source} has no rows.`);
  const date = findDate(frame, options.date, dates);
  if (date === undefined && dates === "required") throw missingColumn(frame, "date");
  const asset = findAsset(frame, options.asset);
  if (asset === undefined) throw missingColumn(frame, "asset");
  if (asset === date) throw new InputError(`${source}: "${date}" cannot be both --date and --asset.`);

  const parsed = date === undefined ? undefined : parseDates(frame, date, options.dateOrder);
  const days = parsed?.days ?? new Int32Array(rowCount);
  const assets = parseAssets(frame, asset);
  noteLookAlikes(assets.labels, options.onNotice);
  // By name, so that nothing later depends on the order of the table's columns.
  const names = [...frame.columns.keys()].filter((name) => name !== date && name !== asset).sort();
  const columns = typeColumns(frame, names, options);
  frame.columns.clear();

  const referee: Referee = (earlier, later, column) => {
    if (options.duplicates) return options.duplicates;
    if (parsed && differInTime(parsed, earlier, later)) throw intradayError(source, days[later]);
    const when = parsed ? ` on ${formatDate(days[later])}` : "";
    const places = `${source}, ${placeOf(frame, earlier)} and ${placeOf(frame, later)}`;
    throw conflictError(places, assets.labels[assets.codes[later]] + when, column);
  };
  const panel = arrange({ days, assets, ...columns, isBorrowed: frame.isBorrowed }, referee);
  const repeats = rowCount - panel.assetOfRow.length;
  if (repeats > 0) options.onNotice?.(`${source}: left out ${repeats} repeated row${repeats === 1 ? "" : "s"}.`);
  return {
    source,
    panel: frame.recipe ? { ...panel, recipe: frame.recipe as Recipe } : panel,
    dated: parsed !== undefined,
  };
}

/** The options for a table that is joined to another, where a named key applies only if the table has it. */
export function optionsForJoined<Options extends TableOptions>(frame: Frame, options: Options): Options {
  const names = [...frame.columns.keys()];
  const [date, asset] = [options.date, options.asset].map((name) => name && findColumn(names, [name]));
  return { ...options, date, asset };
}
