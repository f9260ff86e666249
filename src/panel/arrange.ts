import { lookUp, textColumn } from "./frame.ts";
import type { NumberColumn, Panel, TextColumn } from "./panel.ts";

/** Which of two rows that disagree about one date and asset to keep. */
export type DuplicateRule = "first" | "last";

/** Typed columns whose rows are in any order and may repeat. */
export interface LooseRows {
  readonly days: Int32Array;
  readonly assets: TextColumn;
  readonly numbers: Map<string, NumberColumn>;
  readonly texts: Map<string, TextColumn>;
}

/** Settles two rows of one date and asset that differ in `column`, or throws. */
export type Referee = (earlier: number, later: number, column: string) => DuplicateRule;

/** The values at `rows`; a row of -1 gives a missing value. */
export function takeNumbers(column: NumberColumn, rows: Int32Array): NumberColumn {
  const taken = column instanceof Float32Array ? new Float32Array(rows.length) : new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) taken[at] = rows[at] < 0 ? NaN : column[rows[at]];
  return taken;
}

/** The texts at `rows`; a row of -1 gives a missing value. */
export function takeTexts(column: TextColumn, rows: Int32Array): TextColumn {
  return textColumn(lookUp(rows, column.codes), column.labels);
}

/** A stable counting sort of `rows` (all of them by default) by whole-number keys. */
export function sortRows(keys: Int32Array, rows?: Int32Array): Int32Array {
  let [least, most] = [keys[0] ?? 0, keys[0] ?? 0];
  for (let row = 0; row < keys.length; row++) {
    if (keys[row] < least) least = keys[row];
    if (keys[row] > most) most = keys[row];
  }
  const next = new Int32Array(most - least + 2);
  for (let row = 0; row < keys.length; row++) next[keys[row] - least + 1]++;
  for (let key = 1; key < next.length; key++) next[key] += next[key - 1];
  const sorted = new Int32Array(keys.length);
  for (let at = 0; at < keys.length; at++) {
    const row = rows ? rows[at] : at;
    sorted[next[keys[row] - least]++] = row;
  }
  return sorted;
}

function isOrdered(days: Int32Array, codes: Int32Array): boolean {
  for (let row = 1; row < days.length; row++) {
    if (days[row] < days[row - 1] || (days[row] === days[row - 1] && codes[row] <= codes[row - 1])) return false;
  }
  return true;
}

function firstDifference({ numbers, texts }: LooseRows, a: number, b: number): string | undefined {
  for (const [name, values] of numbers) if (values[a] !== values[b] && !Object.is(values[a], values[b])) return name;
  for (const [name, { codes }] of texts) if (codes[a] !== codes[b]) return name;
  return undefined;
}

function distinctOrder(loose: LooseRows, referee: Referee): Int32Array {
  const { days, assets } = loose;
  const order = sortRows(days, sortRows(assets.codes));
  let kept = 1;
  for (let at = 1; at < order.length; at++) {
    const previous = order[kept - 1];
    const row = order[at];
    if (assets.codes[row] !== assets.codes[previous] || days[row] !== days[previous]) order[kept++] = row;
    else {
      const column = firstDifference(loose, previous, row);
      if (column !== undefined && referee(previous, row, column) === "last") order[kept - 1] = row;
    }
  }
  return order.subarray(0, kept);
}

/** Sorts rows into a panel, one for each date and asset. Replaces `loose`'s columns one at a time, to spare memory. */
export function arrange(loose: LooseRows, referee: Referee): Panel {
  const { numbers, texts } = loose;
  let [days, assetOfRow] = [loose.days, loose.assets.codes];
  if (!isOrdered(days, assetOfRow)) {
    const order = distinctOrder(loose, referee);
    [days, assetOfRow] = [lookUp(order, days), lookUp(order, assetOfRow)];
    for (const [name, column] of numbers) numbers.set(name, takeNumbers(column, order));
    for (const [name, column] of texts) texts.set(name, takeTexts(column, order));
  }
  const starts: number[] = [];
  for (let row = 0; row < days.length; row++) if (row === 0 || days[row] !== days[row - 1]) starts.push(row);
  return {
    dates: Int32Array.from(starts, (row) => days[row]),
    offsets: Int32Array.from([...starts, days.length]),
    assets: loose.assets.labels,
    assetOfRow,
    numbers,
    texts,
    joined: new Set(),
  };
}
