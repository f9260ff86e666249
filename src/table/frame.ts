import { InputError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { NumberColumn, TextColumn } from "./column.ts";

/** One value as a file or a caller gave it. */
export type Cell = string | number | bigint | boolean | Date | null | undefined;

/** Values not yet understood. With `codes`, row `r` holds `cells[codes[r]]`, so a repeated value is parsed once. */
export interface CellColumn {
  readonly cells: readonly Cell[];
  readonly codes?: Int32Array;
}

/** A column of a frame: numbers already, or cells. */
export type RawColumn = NumberColumn | CellColumn;

/** The mark between a number's whole part and its fraction. */
export type DecimalMark = "point" | "comma";

/** How users count a table's rows. */
export interface Numbering {
  readonly unit: "line" | "row" | "index";
  /** Where each unbroken run of rows begins. With none, they count from 1. */
  readonly runs: readonly (readonly [row: number, number: number])[];
  /** For a selection from the table, each row's position there. */
  readonly rows?: Int32Array;
}

/** Where users find a row, such as `line 12`. */
export function placeOf({ numbering: { unit, runs, rows } }: Pick<Frame, "numbering">, given: number): string {
  const row = rows?.[given] ?? given;
  const [first, number] = runs.findLast(([start]) => start <= row) ?? [0, 1];
  return `${unit} ${number + row - first}`;
}

/** A table as it was given: rows in any order, no roles, no types. Files and in-memory data both become one. */
export interface Frame {
  /** What to call the table in messages. */
  readonly source: string;
  readonly rowCount: number;
  readonly columns: Map<string, RawColumn>;
  readonly numbering: Numbering;
  /** The decimal mark of the columns that were turned into numbers on reading. */
  readonly decimal?: DecimalMark;
  /** Whether `1.234` may well be a whole number, as in a file separated by semicolons. */
  readonly mayGroupWithPoints?: boolean;
  /** Whether the arrays are a caller's, and so must not be written over. */
  readonly isBorrowed?: boolean;
  /** What rankfolio noted in a file of its own about how it was made. */
  readonly recipe?: object;
  /** For a header of two rows, the two parts of each column's name. */
  readonly levels?: ReadonlyMap<string, readonly [string, string]>;
}

/** Refuses a table past the size limits. */
export function checkSize(source: string, rows: number, columns: number, mostRows: number = LIMITS.rows): void {
  const limits = { ...LIMITS, rows: mostRows };
  const sizes = { rows, columns, cells: rows * columns };
  for (const what of ["rows", "columns", "cells"] as const) {
    if (sizes[what] <= limits[what]) continue;
    const [size, limit] = [sizes[what], limits[what]].map((count) => count.toLocaleString("en-US"));
    throw new InputError(`${source} has ${size} ${what} or more; the limit is ${limit}. Use fewer rows or columns.`);
  }
}

/** An error about one cell, which names its file, line and column. */
export function cellError(frame: Frame, name: string, row: number, problem: string): InputError {
  return new InputError(`${frame.source}, ${placeOf(frame, row)}, column "${name}": ${problem}`);
}

/** A cell in quotes, short enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}...` : text);
}

/** A cell as text, without surrounding space. Empty when there is no value. */
export function textOf(cell: Cell): string {
  if (typeof cell === "string") return cell.trim();
  if (cell === null || cell === undefined || Number.isNaN(Number(cell))) return "";
  if (!(cell instanceof Date)) return String(cell);
  // new Date(2020, 0, 3) means that day on the caller's clock; new Date("2020-01-03") means it in UTC.
  const local = new Date(cell.getTime() - cell.getTimezoneOffset() * 60_000).toISOString();
  return (local.endsWith("T00:00:00.000Z") ? local : cell.toISOString()).replace("T00:00:00.000Z", "");
}

/** The same column with each distinct value listed once. */
export function distinctCells(column: RawColumn): Required<CellColumn> {
  if ("cells" in column && column.codes) return { cells: column.cells, codes: column.codes };
  const values = "cells" in column ? column.cells : column;
  const codes = new Int32Array(values.length);
  const known = new Map<Cell, number>();
  for (let row = 0; row < values.length; row++) {
    const given = values[row];
    const value = given instanceof Date ? textOf(given) : given;
    let code = row > 0 && given === values[row - 1] ? codes[row - 1] : known.get(value);
    if (code === undefined) known.set(value, (code = known.size));
    codes[row] = code;
  }
  return { cells: [...known.keys()], codes };
}

/** Replaces each code by its entry in `values`. */
export function lookUp(codes: Int32Array, values: ArrayLike<number>): Int32Array {
  const result = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) result[row] = codes[row] < 0 ? -1 : values[codes[row]];
  return result;
}

/** A text column from codes into `texts`, which may repeat, be unused, or be empty for a missing value. */
export function textColumn(codes: Int32Array, texts: readonly string[]): TextColumn {
  const used = new Uint8Array(texts.length);
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) used[codes[row]] = 1;
  const labels = [...new Set(texts.filter((text, code) => used[code] && text !== ""))].sort();
  const positions = new Map(labels.map((label, position) => [label, position]));
  const recoded = Int32Array.from(texts, (text) => positions.get(text) ?? -1);
  return { codes: lookUp(codes, recoded), labels };
}
