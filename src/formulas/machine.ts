// Runs a program on one stock after another.
import { Pointwise, Scan, WindowFold } from "../kernels/assembly/layout.ts";
import { workspace } from "../kernels/workspace.ts";
import { gather, offsetsOf, range, rowsWhere } from "../numeric/arrays.ts";
import { ascendingOrder } from "../numeric/ranks.ts";
import type { NumberColumn } from "../table/column.ts";
import { lookUp } from "../table/frame.ts";
import type { GraphNode } from "./graph.ts";
import type { Instruction, Operand, Program } from "./program.ts";

/** One unbroken stay of a stock, and the rows that it has in the result. */
export interface Track {
  /** Its first day, as a position in the calendar, and how many days it lasts. */
  readonly start: number;
  readonly length: number;
  /** Where its days begin in a dense column. */
  readonly offset: number;
  /** For each of its rows: the day, counted from its first, and the row's position in the result. */
  readonly days: Int32Array;
  readonly rows: Int32Array;
}

/** A series for all tracks: by their days if it is dense, and otherwise by rows. */
export interface Stored extends Operand {
  readonly column: NumberColumn;
}

export interface Job {
  readonly nodes: readonly GraphNode[];
  readonly program: Program;
  readonly given: readonly Stored[];
  readonly wanted: readonly Stored[];
}

/** Writes a field's values for a track's days. Those before `from` are not needed. */
export type FieldReader = (field: string, track: number, target: Float64Array, from?: number) => void;

const FOLDS: Record<string, WindowFold> = {
  sum: WindowFold.sum,
  greatestOf: WindowFold.greatest,
  leastOf: WindowFold.least,
};

/** The track in hand. */
interface Turn extends Track {
  readonly track: number;
  /** The addresses in the workspace of `days`, and of a list of every day. */
  readonly rowDays: number;
  readonly allDays: number;
}

/** An instruction as a function of the track. `operands` has the address and the step of each of three inputs. */
function bind(
  { node, dense, action, reach }: Instruction,
  { nodes, given }: Job,
  result: Float64Array,
  operands: readonly number[],
  scratch: number,
  read: FieldReader,
): (turn: Turn) => unknown {
  const { kernels } = workspace();
  const { primitive, values, field } = nodes[node];
  const [a, aStep, b, bStep, c, cStep] = operands;
  const first = (turn: Turn): number => (dense ? Math.max(0, turn.days[0] - reach) : 0);
  const into = (turn: Turn): number => result.byteOffset + 8 * first(turn);
  const count = (turn: Turn): number => (dense ? turn.length - first(turn) : turn.rows.length);
  const on = (turn: Turn): number => (dense ? turn.allDays + 4 * first(turn) : turn.rowDays);
  const window = (turn: Turn): number => Math.min(values[0] || turn.length, turn.length);
  if (action === "sample") return (turn) => kernels.lagSeries(a, 0, 0, on(turn), count(turn), into(turn));
  if (field !== undefined) return (turn) => read(field, turn.track, result.subarray(0, turn.length), first(turn));
  if (action === "load") {
    const { column } = given.find((each) => each.node === node)!;
    return ({ offset, length, rows }) =>
      dense ? result.set(column.subarray(offset, offset + length)) : gather(column, rows, result);
  }
  const [pointwise, fold, scan] = [Pointwise, FOLDS, Scan].map(
    (table) => (table as Record<string, unknown>)[primitive] as number | undefined,
  );
  if (pointwise !== undefined) {
    return (turn) => {
      const skip = first(turn) / 4;
      kernels.mapSeries(
        pointwise,
        count(turn),
        into(turn),
        a + skip * aStep,
        aStep,
        b + skip * bStep,
        bStep,
        c + skip * cStep,
        cStep,
      );
    };
  }
  if (fold !== undefined) {
    return (turn) =>
      kernels.foldWindows(fold, a, turn.length, window(turn), on(turn), count(turn), into(turn), scratch);
  }
  if (scan !== undefined) {
    return (turn) => kernels.scanWindows(scan, a, window(turn), on(turn), count(turn), into(turn));
  }
  if (primitive === "lag") {
    return (turn) => kernels.lagSeries(a, values[0], values[1], on(turn), count(turn), into(turn));
  }
  if (primitive === "decay") return (turn) => kernels.decaySeries(a, turn.length, values[0], result.byteOffset);
  if (primitive === "tally") return (turn) => kernels.tallySeries(a + 8 * first(turn), count(turn), into(turn));
  if (primitive === "quantile") {
    return (turn) => kernels.quantileWindows(a, window(turn), values[1], on(turn), count(turn), into(turn), scratch);
  }
  if (primitive === "constant") return (turn) => result.fill(values[0], 0, first(turn) + count(turn));
  return (turn) => {
    for (let place = 0, end = first(turn) + count(turn); place < end; place++) {
      result[place] = 1 + (dense ? place : turn.days[place]);
    }
  };
}

/** A value that is not finite is stored as missing. */
const finite = (value: number): number => (value - value === 0 ? value + 0 : NaN);

function storeDays(values: Float64Array, column: NumberColumn, { offset, length }: Track): void {
  for (let day = 0; day < length; day++) column[offset + day] = finite(values[day]);
}

/** `order` lists the values by their rows, so that the column is written from its start to its end. */
function storeRows(values: Float64Array, order: Int32Array, column: NumberColumn, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) column[rows[at]] = finite(values[order[at]]);
}

/** Computes the wanted series of some tracks. */
export function runTracks(job: Job, tracks: readonly Track[], chosen: readonly number[], read: FieldReader): void {
  const { nodes, program, wanted } = job;
  const space = workspace();
  const longest = Math.max(...chosen.map((track) => tracks[track].length)) + 8;
  space.scoped(() => {
    const registers = range(0, program.registers).map(() => space.array(Float64Array, longest));
    const scratch = space.reserve(16 * longest + 64);
    const rowDays = space.array(Int32Array, longest);
    const allDays = space.copy(rowsWhere(0, longest));
    const constants = new Map<number, number>();
    const operand = (source = 0): number[] => {
      if (source >= 0) return [registers[source].byteOffset, 32];
      if (!constants.has(source)) {
        constants.set(source, space.array(Float64Array, 4).fill(nodes[~source].values[0]).byteOffset);
      }
      return [constants.get(source)!, 0];
    };
    const steps = program.instructions.map((instruction) => {
      const { sources, target } = instruction;
      return bind(
        instruction,
        job,
        registers[target],
        [...operand(sources[0]), ...operand(sources[1]), ...operand(sources[2])],
        scratch,
        read,
      );
    });
    // Neighbouring tracks have neighbouring rows, so rows wait until a column can take all these tracks' at once.
    const starts = offsetsOf(chosen.map((track) => tracks[track].rows.length));
    const waiting = wanted.map(({ dense }) => space.array(Float64Array, dense ? 0 : starts[chosen.length]));
    chosen.forEach((track, position) => {
      const { start, length, offset, days, rows } = tracks[track];
      const turn = {
        start,
        length,
        offset,
        days,
        rows,
        track,
        rowDays: rowDays.byteOffset,
        allDays: allDays.byteOffset,
      };
      rowDays.set(days);
      for (let at = 0; at < steps.length; at++) {
        steps[at](turn);
        const { stores, target, dense } = program.instructions[at];
        for (const place of stores) {
          if (dense) storeDays(registers[target], wanted[place].column, tracks[track]);
          else waiting[place].set(registers[target].subarray(0, rows.length), starts[position]);
        }
      }
    });
    const allRows = space.array(Int32Array, starts[chosen.length]);
    chosen.forEach((track, position) => allRows.set(tracks[track].rows, starts[position]));
    const order = ascendingOrder(allRows);
    const sorted = lookUp(order, allRows);
    wanted.forEach(({ dense, column }, place) => dense || storeRows(waiting[place], order, column, sorted));
  });
}
