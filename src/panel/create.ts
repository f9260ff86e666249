import { InputError } from "../errors.ts";
import { formatDate } from "../table/days.ts";
import { type Cell, checkSize, type Frame, type RawColumn } from "../table/frame.ts";
import { keyFrame, type TableOptions } from "./from-frame.ts";
import { joinOf, joinTable } from "./join.ts";
import { isPanel, type Panel } from "./panel.ts";

/** A table in memory: an array of row objects, or a record of columns (typed arrays or plain ones). */
export type TableData = readonly object[] | Readonly<Record<string, ArrayLike<Cell>>>;

/** One row of a panel. A missing number is NaN and a missing text is null. */
export interface PanelRow {
  /** As `YYYY-MM-DD`. */
  date: string;
  asset: string;
  [column: string]: string | number | null;
}

function columnsOfRows(rows: readonly object[]): Map<string, Cell[]> {
  const columns = new Map<string, Cell[]>();
  rows.forEach((row, at) => {
    for (const name of Object.keys(row)) {
      const column = columns.get(name) ?? columns.set(name, Array.from<Cell>({ length: rows.length })).get(name)!;
      column[at] = (row as Record<string, Cell>)[name];
    }
  });
  return columns;
}

/** In-memory data as a frame that messages call `source`. */
export function frameOf(data: TableData, source: string): Frame {
  const given = (Array.isArray(data) ? [...columnsOfRows(data)] : Object.entries(data)) as [string, ArrayLike<Cell>][];
  const rowCount = given[0]?.[1].length ?? 0;
  checkSize(source, rowCount, given.length);
  const columns = new Map<string, RawColumn>();
  for (const [name, values] of given) {
    if (values.length !== rowCount) {
      throw new InputError(
        `${source}: column "${name}" has ${values.length} values, but "${given[0][0]}" has ${rowCount}.`,
      );
    }
    const isFloat = values instanceof Float32Array || values instanceof Float64Array;
    columns.set(name, isFloat ? values : { cells: Array.from(values) });
  }
  return { source, rowCount, columns, isBorrowed: true, numbering: { unit: "index", runs: [[0, 0]] } };
}

/** A panel from rows or columns in any order, by the rules that files follow. Float arrays already in order are shared, not copied. */
export function createPanel(data: TableData, options: TableOptions = {}): Panel {
  return keyFrame(frameOf(data, "The data"), options, "required").panel;
}

/** Adds the columns of `other` to a panel's rows, matched on date and asset, or on asset alone when it has no date. */
export function joinPanels(panel: Panel, other: Panel | TableData, options: TableOptions = {}): Panel {
  const source = "The joined table";
  const later = isPanel(other) ? { source, panel: other, dated: true } : joinOf(frameOf(other, source), options);
  return joinTable(panel, later, options.onNotice);
}

const isNoKey = ([name]: [string, unknown]): boolean => name !== "date" && name !== "asset";

/** A panel's rows as objects, by date and then by asset. */
export function toRows(panel: Panel): PanelRow[] {
  // No column displaces a key of the same name.
  const [texts, numbers] = [[...panel.texts].filter(isNoKey), [...panel.numbers].filter(isNoKey)];
  const blank = { date: "", asset: "", ...Object.fromEntries([...texts, ...numbers].map(([name]) => [name, null])) };
  const rows: PanelRow[] = [];
  panel.dates.forEach((day, period) => {
    const date = formatDate(day);
    for (let at = panel.offsets[period]; at < panel.offsets[period + 1]; at++) {
      const row: PanelRow = { ...blank };
      row.date = date;
      row.asset = panel.assets[panel.assetOfRow[at]];
      for (const [name, { codes, labels }] of texts) row[name] = labels[codes[at]] ?? null;
      for (const [name, values] of numbers) row[name] = values[at];
      rows.push(row);
    }
  });
  return rows;
}

/** Refuses a file's name, or a promise, where data is expected. */
export function checkIsData(data: unknown, taker: string): void {
  if (typeof data === "object" && data !== null && !(data instanceof Promise)) return;
  const hint =
    data instanceof Promise
      ? "a promise: await it first"
      : `${typeof data === "string" ? `the text "${data}"` : String(data)}: read a file with readPanel or readPrices`;
  throw new InputError(`${taker} takes a panel, prices, or rows or columns, but was given ${hint}.`);
}
