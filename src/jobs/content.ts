import { createHash } from "node:crypto";
import type { Dataset } from "../models/train.ts";
import { sharedArray } from "../numeric/arrays.ts";
import { VERSION } from "../version.ts";
import type { FitJob } from "./job.ts";

/** What is needed to set aside room for a dataset. */
export interface Shape {
  readonly periods: number;
  readonly rows: number;
  readonly features: number;
  readonly horizon: number;
  readonly periodsPerYear: number;
}

const PIECE_BYTES = 4 * 2 ** 20;

export function shapeOf({ offsets, risk, features, horizon, periodsPerYear }: Dataset): Shape {
  return { periods: offsets.length - 1, rows: risk.length, features: features.length, horizon, periodsPerYear };
}

export function emptyDataset({ periods, rows, features, horizon, periodsPerYear }: Shape): Dataset {
  const numbers = (): Float64Array => sharedArray(Float64Array, rows);
  return {
    offsets: sharedArray(Int32Array, periods + 1),
    nextRow: sharedArray(Int32Array, rows),
    settledReturns: numbers(),
    residuals: numbers(),
    risk: numbers(),
    costs: numbers(),
    features: Array.from({ length: features }, () => sharedArray(Int16Array, rows)),
    horizon,
    periodsPerYear,
  };
}

/** Views of all the dataset's bytes, in a fixed order, each small enough to be one message. */
export function piecesOf({ offsets, nextRow, settledReturns, residuals, risk, costs, features }: Dataset): Buffer[] {
  return [offsets, nextRow, settledReturns, residuals, risk, costs, ...features].flatMap(
    ({ buffer, byteOffset, byteLength }) => {
      const bytes = Buffer.from(buffer, byteOffset, byteLength);
      return Array.from({ length: Math.ceil(byteLength / PIECE_BYTES) }, (_, piece) =>
        bytes.subarray(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES),
      );
    },
  );
}

const hashes = new WeakMap<Dataset, string>();

export function datasetHash(dataset: Dataset): string {
  if (!hashes.has(dataset)) {
    const hash = createHash("sha256").update(JSON.stringify(shapeOf(dataset)));
    for (const piece of piecesOf(dataset)) hash.update(piece);
    hashes.set(dataset, hash.digest("hex"));
  }
  return hashes.get(dataset)!;
}

/** The same for the same fit of the same data by the same release, wherever it runs. */
export function jobHash(dataset: Dataset, job: FitJob): string {
  return createHash("sha256")
    .update(JSON.stringify([VERSION, datasetHash(dataset), job]))
    .digest("hex");
}
