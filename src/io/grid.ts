import { InputError } from "../errors.ts";
import { type Cell, checkSize, type DecimalMark, type Frame, quote, type RawColumn, textOf } from "../table/frame.ts";
import { holdsCodes } from "../table/keys.ts";
import { looksLikeDate } from "../table/parse-dates.ts";
import { decimalMarkOf } from "../table/parse-numbers.ts";
import { ColumnBuilder } from "./column-builder.ts";
import { columnNames, type Grid, type Header } from "./header.ts";
import type { FrameRequest } from "./request.ts";

/** A sheet or a text file, with its header found. */
export interface Sheet extends Pick<Frame, "source" | "mayGroupWithPoints"> {
  readonly header: Header;
  /** What users call one of its rows. */
  readonly unit: "line" | "row";
}

/** The first rows show what each column holds. As many are held back, since the last few may be a footer. */
const SAMPLE_ROWS = 200;

const isFilled = (cell: Cell): boolean => textOf(cell) !== "";

/** TOTAL in capitals may be a ticker. */
const TOTAL = /^(Grand [Tt]otal|[Tt]otals?|Sum|Summe|Gesamt|合\s*[计計]|[总總][计計]|総計|합계|Итого)\s*[:：]?$/;

function isFooter(row: readonly Cell[]): boolean {
  const texts = row.map(textOf).filter((text) => text !== "");
  if (texts.some(looksLikeDate)) return false;
  return TOTAL.test(texts[0]) || (texts.length === 1 && /\p{L}.*[ :：]/u.test(texts[0]));
}

/** Turns a sheet's rows into a frame as they come. Blank rows, comments, repeated headers and a footer are left out. */
export class FrameBuilder {
  readonly #sheet: Sheet;
  readonly #request: FrameRequest;
  readonly #names: readonly string[];
  readonly #used: readonly number[];
  readonly #waiting: (readonly Cell[])[] = [];
  readonly #waitingLines: number[] = [];
  /** Where each unbroken run of rows begins. */
  readonly #lines: [row: number, line: number][] = [];
  #columns: ColumnBuilder[] | undefined;
  #decimal: DecimalMark | undefined;
  #seen = 0;
  #headerLine = 1;
  #rowCount = 0;

  constructor(sheet: Sheet, request: FrameRequest) {
    if (sheet.header.names.length === 0) {
      throw new InputError(`${sheet.source} has no header. Put the column names in its first row.`);
    }
    [this.#sheet, this.#request, this.#names] = [sheet, request, columnNames(sheet.source, sheet.header.names)];
    this.#used = [...this.#names.keys()].filter((at) => !request.isUnused(this.#names[at]));
  }

  /** The sheet's next rows, from its very first, and each one's number for users. */
  add(rows: Grid, lines: readonly number[]): void {
    const { names, bodyStart } = this.#sheet.header;
    rows.forEach((row, at) => {
      if (this.#seen++ < bodyStart) return void (this.#headerLine = lines[at]);
      const first = textOf(row[0]);
      if (first === "" && !row.some(isFilled)) return;
      if (row.length < names.length && first.startsWith("# ")) return;
      if (first === names[0] && names.every((name, column) => textOf(row[column]) === name)) return;
      this.#waiting.push(row);
      this.#waitingLines.push(lines[at]);
    });
    if (this.#waiting.length >= 2 * SAMPLE_ROWS) this.#take(this.#waiting.length - SAMPLE_ROWS);
  }

  #startColumns(sample: Grid): ColumnBuilder[] {
    const cells = this.#used.map((at) => sample.map((row) => row[at]));
    const isText = this.#used.map(
      (at, column) => this.#request.isText(this.#names[at]) || holdsCodes(this.#names[at], { cells: cells[column] }),
    );
    const marks = cells.map((each, column) => (isText[column] ? undefined : decimalMarkOf(each)));
    const told = new Set(marks.filter(Boolean));
    this.#decimal = told.size === 1 ? [...told][0] : undefined;
    return this.#used.map(
      (at, column) => new ColumnBuilder(at, isText[column], this.#request.decimal ?? marks[column] ?? this.#decimal),
    );
  }

  /** A row with too few or too many cells is refused, since its values may have shifted. */
  #take(count: number): void {
    const { source, header, unit } = this.#sheet;
    const [rows, lines] = [this.#waiting.splice(0, count), this.#waitingLines.splice(0, count)];
    const [least, most] = [header.names.findLastIndex((name) => name !== "") + 1, header.names.length];
    checkSize(source, this.#rowCount + count, this.#used.length, this.#request.mostRows);
    rows.forEach((row, at) => {
      if (lines[at] !== lines[at - 1] + 1) this.#lines.push([this.#rowCount + at, lines[at]]);
      if (row.length >= least && (row.length <= most || !row.slice(most).some(isFilled))) return;
      throw new InputError(
        `${source}, ${unit} ${lines[at]}: ${row.length} cell${row.length === 1 ? "" : "s"}, but the header (${unit} ${this.#headerLine}) has ${most}. ` +
          "Complete or remove the row, and put quotes around values that hold the separator.",
      );
    });
    this.#columns ??= this.#startColumns(rows.slice(0, SAMPLE_ROWS));
    for (const column of this.#columns) column.add(rows);
    this.#rowCount += count;
  }

  finish(): Frame {
    const { source, header, unit, mayGroupWithPoints } = this.#sheet;
    while (this.#waiting.length > 1 && isFooter(this.#waiting.at(-1)!)) {
      const footer = quote(textOf(this.#waiting.pop()!.find(isFilled)));
      this.#request.onNotice?.(`${source}, ${unit} ${this.#waitingLines.pop()}: left out the footer ${footer}.`);
    }
    this.#take(this.#waiting.length);
    const columns = new Map<string, RawColumn>(this.#names.map((name) => [name, { cells: [] }]));
    this.#used.forEach((at, position) => {
      const column = this.#columns![position].finish(this.#rowCount);
      const isPadding =
        header.names[at] === "" && !("cells" in column ? column.cells.some(isFilled) : column.some(isFilled));
      if (isPadding) columns.delete(this.#names[at]);
      else columns.set(this.#names[at], column);
    });
    const levels = header.levels && new Map(this.#names.map((name, at) => [name, header.levels![at]]));
    return {
      source,
      rowCount: this.#rowCount,
      columns,
      levels,
      mayGroupWithPoints,
      decimal: this.#decimal,
      numbering: { unit, runs: this.#lines },
    };
  }
}
