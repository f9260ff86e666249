// Statistical risk factors: the principal components of stocks' standardised returns, net of the market and of sectors.
import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { workspace } from "../kernels/workspace.ts";
import { addScaled, dot, range, scaled, tabulate, zeros } from "../numeric/arrays.ts";
import { type Block, multiply, multiplyTransposed, zeroBlock } from "../numeric/matrix.ts";
import { randomStream } from "../numeric/random.ts";
import { countSectors } from "./neutralise.ts";

export const STATISTICAL_FACTORS = 16;
/** Subspace iteration finds the leading components sooner when it carries a few more. */
const CARRIED = 24;
const ITERATIONS = 3;
/** A sector's mean counts as if this many more stocks had returned 0, so that a small sector keeps its stocks' own moves. */
const SECTOR_PRIOR = 4;

/** Recent surprises: returns net of the market, each in units of its stock's volatility. */
export interface SurpriseWindow {
  readonly dates: number;
  readonly stocks: number;
  /** Writes a stock's surprises, oldest first, with 0 where it has none. */
  readonly read: (stock: number, target: Float32Array) => void;
  /** A code from 0 for each stock, when there are sectors to take out. */
  readonly sector?: Int32Array;
}

function removeSectors({ values, columns }: Block, { stocks, sector }: SurpriseWindow): void {
  if (!sector) return;
  const sizes = new Float64Array(countSectors(sector)).fill(SECTOR_PRIOR);
  const totals = new Float32Array(sizes.length * columns);
  for (let stock = 0; stock < stocks; stock++) {
    sizes[sector[stock]]++;
    const from = stock * columns;
    const to = sector[stock] * columns;
    for (let date = 0; date < columns; date++) totals[to + date] += values[from + date];
  }
  for (let stock = 0; stock < stocks; stock++) {
    const to = stock * columns;
    const from = sector[stock] * columns;
    const share = 1 / sizes[sector[stock]];
    for (let date = 0; date < columns; date++) values[to + date] -= share * totals[from + date];
  }
}

/** A row for each stock, of length 1, so that the product of two rows is their correlation. Older dates count for less. */
export function unitRows(window: SurpriseWindow): Block {
  const { dates, stocks } = window;
  const block = zeroBlock(stocks, dates);
  const { values, columns } = block;
  for (let stock = 0; stock < stocks; stock++) {
    window.read(stock, values.subarray(stock * columns, stock * columns + dates));
  }
  removeSectors(block, window);
  const fading = tabulate(dates, (date) => Math.exp((-0.5 * (dates - date)) / dates));
  for (let stock = 0, at = 0; stock < stocks; stock++, at += columns) {
    let squares = 1e-12;
    for (let date = 0; date < dates; date++) squares += (values[at + date] *= fading[date]) ** 2;
    const scale = 1 / Math.sqrt(squares);
    for (let date = 0; date < dates; date++) values[at + date] *= scale;
  }
  return block;
}

/** Gram-Schmidt on the columns. One that the earlier ones span becomes 0. */
function orthonormalise({ rows, columns, values }: Block): void {
  const basis: Float64Array[] = [];
  for (let column = 0; column < columns; column++) {
    const vector = zeros(rows);
    for (let row = 0; row < rows; row++) vector[row] = values[row * columns + column];
    const before = dot(vector, vector);
    for (const other of basis) addScaled(vector, other, -dot(vector, other));
    const after = dot(vector, vector);
    basis.push(scaled(vector, after > 1e-10 * before ? 1 / Math.sqrt(after) : 0));
    for (let row = 0; row < rows; row++) values[row * columns + column] = basis[column][row];
  }
}

/**
 * The share of a sample eigenvalue e that is a true factor's variance along the sample eigenvector, in the spiked covariance
 * model with r stocks a date. Noise alone reaches (1 + sqrt(r))^2, and gets no share. Beyond that, the factor's variance s
 * solves e = (1 + s) (1 + r / s), and the squared cosine of its angle to the eigenvector is (1 - r / s^2) / (1 + r / s). Their
 * product is the Frobenius shrinkage of Donoho, Gavish and Johnstone.
 */
function trueShare(eigenvalue: number, ratio: number): number {
  if (eigenvalue <= (1 + Math.sqrt(ratio)) ** 2) return 0;
  const middle = eigenvalue + 1 - ratio;
  const spike = (middle + Math.sqrt(middle * middle - 4 * eigenvalue)) / 2 - 1;
  return (spike * (1 - ratio / spike ** 2)) / (1 + ratio / spike) / eigenvalue;
}

/** For each of STATISTICAL_FACTORS, strongest first, each stock's correlation with it. The factors have variance 1. */
export function principalLoadings(window: SurpriseWindow): Float32Array[] {
  const { dates, stocks } = window;
  return workspace().scoped(() => {
    const surprises = unitRows(window);
    const factors = zeroBlock(dates, CARRIED);
    const loadings = zeroBlock(stocks, CARRIED);
    const random = randomStream("loadings");
    for (let at = 0; at < factors.values.length; at++) factors.values[at] = random() - 0.5;
    for (let iteration = 0; iteration < ITERATIONS; iteration++) {
      orthonormalise(multiplyTransposed(surprises, multiply(surprises, factors, loadings), factors));
    }
    multiply(surprises, factors, loadings);
    const gram = multiplyTransposed(loadings, loadings, zeroBlock(CARRIED, CARRIED)).values;
    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(
      Matrix.from1DArray(CARRIED, CARRIED, gram),
      { assumeSymmetric: true },
    );
    const rotation = zeroBlock(CARRIED, STATISTICAL_FACTORS);
    for (let factor = 0; factor < STATISTICAL_FACTORS; factor++) {
      const source = CARRIED - 1 - factor;
      const size = Math.sqrt(trueShare(realEigenvalues[source], stocks / dates));
      for (let row = 0; row < CARRIED; row++) {
        rotation.values[row * rotation.columns + factor] = size * eigenvectorMatrix.get(row, source);
      }
    }
    const { values, columns } = multiply(loadings, rotation, zeroBlock(stocks, STATISTICAL_FACTORS));
    return range(0, STATISTICAL_FACTORS).map((factor) => {
      const column = new Float32Array(stocks);
      for (let stock = 0; stock < stocks; stock++) column[stock] = values[stock * columns + factor] + 0;
      return column;
    });
  });
}
