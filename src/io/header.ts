import { InputError } from "../errors.ts";
import { type Cell, textOf } from "../panel/frame.ts";
import { looksLikeDate } from "../panel/parse-dates.ts";
import { plainName } from "../panel/roles.ts";

/** A sheet's or a text file's cells, row by row. */
export type Grid = readonly (readonly Cell[])[];

/** How many rows from the top may hold the header. */
export const HEADER_SEARCH_ROWS = 60;

/** Where a grid's table begins, and what its columns are called. */
export interface Header {
  readonly names: readonly string[];
  /** For a header of two rows, the two parts of each name. */
  readonly levels?: readonly (readonly [string, string])[];
  /** The first row below the header. */
  readonly bodyStart: number;
  /** How much this looks like the table that was asked for. */
  readonly score: number;
}

/** Names fit to be keys: trimmed, never empty, never repeated. */
export function columnNames(source: string, given: readonly string[]): string[] {
  const names = given.map((name, at) => name.trim().normalize() || `Unnamed: ${at}`);
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw new InputError(`${source} has two columns named "${name}". Rename or remove one.`);
    seen.add(name);
  }
  return names;
}

function countFilled(row: readonly string[]): number {
  return row.filter((text) => text !== "").length;
}

/** pandas writes two-level columns as two rows of names, then, if the index has a name, a row with only that. */
function stackedHeader(rows: string[][], known: Set<string>): Header | undefined {
  const bodyStart = rows.findIndex((row) => looksLikeDate(row[0] ?? ""));
  if (bodyStart < 2) return undefined;
  const above = rows[bodyStart - 1];
  const hasIndexRow = countFilled(above) === 1 && known.has(plainName(above[0]));
  const [upper, lower] = rows.slice(0, hasIndexRow ? bodyStart - 1 : bodyStart).slice(-2);
  if (!lower || countFilled(upper.slice(1)) === 0) return undefined;
  if (!hasIndexRow && !/^(Price,Ticker|Ticker,Price)$/.test(`${upper[0]},${lower[0]}`)) return undefined;
  let group = "";
  // A merged cell leaves the rest of its group blank.
  const levels = lower.map((name, column) => [(group = upper[column] || group), name] as const);
  const names = levels.map((parts, column) =>
    column === 0 ? (hasIndexRow ? above[0] : "Date") : parts[1] && parts.join(" "),
  );
  return { names, levels, bodyStart, score: 1000 };
}

/** Finds the header below any title lines: the full row with the most expected names. */
export function findHeader(grid: Grid, expected: readonly string[]): Header {
  const rows = grid.slice(0, HEADER_SEARCH_ROWS).map((row) => row.map(textOf));
  const known = new Set(expected.map(plainName).filter((name) => name !== ""));
  const stacked = stackedHeader(rows, known);
  if (stacked) return stacked;

  const fullest = Math.max(...rows.map(countFilled));
  let best: Header = { names: [], bodyStart: 0, score: 0 };
  for (const [at, row] of rows.entries()) {
    const filled = countFilled(row);
    if (filled === 0 || 2 * filled < fullest || (row[0].startsWith("#") && row[0].length > 1 && filled < fullest))
      continue;
    const hasDate = row.slice(0, 3).some(looksLikeDate);
    if (hasDate && filled === fullest && best.names.length > 1 && best.score > 2) break;
    const hits = hasDate ? 0 : row.filter((name) => known.has(plainName(name))).length;
    // Expected names decide; between separators that find none, the one that splits the row most.
    const score = 2 * hits + filled / (filled + 1);
    if (best.score === 0 || 2 * hits > best.score) best = { names: row, bodyStart: at + 1, score };
  }
  return best;
}
