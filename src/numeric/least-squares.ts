import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { InputError } from "../errors.ts";
import { workspace } from "../kernels/workspace.ts";
import { gather, type Numbers, range, rowsWhere } from "./arrays.ts";

/** Writes a column's values at `rows` into `target`. */
export type ColumnReader = (column: number, rows: Int32Array, target: Float64Array) => void;

const BLOCK_ROWS = 256;
const BLOCK_STRIDE = BLOCK_ROWS + 8;

/** The sums of products of every two columns over the given rows. */
export function gramMatrix(columnCount: number, rows: Int32Array, read: ColumnReader): Float64Array[] {
  const space = workspace();
  return space.scoped(() => {
    const padded = Math.ceil(columnCount / 4) * 4;
    const products = space.array(Float64Array, padded * padded).fill(0);
    const block = space.array(Float64Array, padded * BLOCK_STRIDE).fill(0);
    const runs = range(0, columnCount).map((column) =>
      block.subarray(column * BLOCK_STRIDE, (column + 1) * BLOCK_STRIDE),
    );
    for (let done = 0; done < rows.length; done += BLOCK_ROWS) {
      const blockRows = rows.subarray(done, done + BLOCK_ROWS);
      if (blockRows.length < BLOCK_ROWS) block.fill(0);
      runs.forEach((run, column) => read(column, blockRows, run));
      space.kernels.addGram(block.byteOffset, blockRows.length, 8 * BLOCK_STRIDE, padded, products.byteOffset);
    }
    return runs.map((_, row) =>
      Float64Array.from(runs, (__, column) => products[Math.max(row, column) * padded + Math.min(row, column)]),
    );
  });
}

/** Solves (matrix + penalty x identity) x = vector, for each vector, where the matrix is symmetric. */
export function solvePenalised(matrix: readonly Numbers[], penalty: number, vectors: readonly Numbers[]): number[][] {
  const system = new Matrix(matrix.map((row) => Array.from(row)));
  for (let index = 0; index < matrix.length; index++) {
    // A trace of ridge keeps identical columns solvable when there is no penalty.
    system.set(index, index, matrix[index][index] + Math.max(penalty, 1e-12 * matrix[index][index], 1e-300));
  }
  const targets = new Matrix(vectors.map((vector) => Array.from(vector))).transpose();
  return new CholeskyDecomposition(system).solve(targets).transpose().to2DArray();
}

/** A linear model: the intercept plus each feature times its coefficient. */
export interface Ridge {
  readonly coefficients: number[];
  readonly intercept: number;
}

/** Least squares with `penalty` times the squared coefficients added; the intercept is free. No value may be missing. */
export function fitRidge(
  features: readonly Numbers[],
  labels: Numbers,
  options: { penalty?: number; rows?: Int32Array } = {},
): Ridge {
  const { penalty = 1, rows = rowsWhere(0, labels.length) } = options;
  const columns = [...features, labels];
  if (rows.length === 0 || features.length === 0 || columns.some((column) => column.length !== labels.length)) {
    throw new InputError(
      "Ridge needs at least one feature and one row, and as many labels as each feature has values.",
    );
  }
  // Measuring from the first row keeps the sums accurate for columns far from zero.
  const origins = columns.map((column) => column[rows[0]]);
  const gram = gramMatrix(columns.length + 1, rows, (column, blockRows, target) => {
    if (column === columns.length) return void target.fill(1, 0, blockRows.length);
    gather(columns[column], blockRows, target);
    for (let index = 0; index < blockRows.length; index++) target[index] -= origins[column];
  });
  const sums = gram[columns.length];
  const broken = sums.findIndex((total) => !Number.isFinite(total));
  if (broken >= 0) {
    const where = broken < features.length ? `Feature ${broken}` : "The label";
    throw new InputError(
      `${where} has a missing or infinite value. Fill it, or leave its rows out, before fitting ridge.`,
    );
  }
  const centred = columns.map((_, row) =>
    features.map((__, column) => gram[row][column] - (sums[row] * sums[column]) / rows.length),
  );
  const [coefficients] = solvePenalised(centred.slice(0, -1), penalty, centred.slice(-1));
  const means = origins.map((origin, column) => origin + sums[column] / rows.length);
  const intercept = coefficients.reduce(
    (rest, coefficient, column) => rest - coefficient * means[column],
    means[features.length],
  );
  return { coefficients, intercept };
}
