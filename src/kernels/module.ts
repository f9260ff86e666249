import { readFileSync } from "node:fs";

/** The kernels of `assembly/index.ts`, where each is documented. Arguments are addresses, counts and flags. */
export const KERNEL_NAMES = [
  "adamStep",
  "addGram",
  "addOutputs",
  "addTerm",
  "applyTrees",
  "backpropagate",
  "balanceGroups",
  "bestResponses",
  "bestSums",
  "binColumn",
  "buildHistogram",
  "centreRows",
  "chargeVariables",
  "clear",
  "countEdges",
  "countManyEdges",
  "decaySeries",
  "drawRows",
  "findSplits",
  "foldWindows",
  "gatherRanks",
  "lagSeries",
  "lookUpBins",
  "mapSeries",
  "measureGradients",
  "multiplyMatrices",
  "packGradients",
  "pairGradients",
  "pairRows",
  "partitionRows",
  "quantileWindows",
  "sampleRows",
  "scanWindows",
  "sortValues",
  "spreadRows",
  "squaredErrorGradients",
  "sumTerm",
  "tallySeries",
  "toFloats",
  "totalRows",
  "totalSlopes",
  "transposeBins",
  "weighRows",
  "widenColumns",
  "writeRanks",
] as const;

export type KernelName = (typeof KERNEL_NAMES)[number];
export type Kernels = Record<KernelName, (...values: number[]) => number>;

/** A file of the built package, found from the source tree and from the built one alike. */
export function builtFile(path: string): URL {
  return new URL(`../../dist/${path}`, import.meta.url);
}

let compiled: WebAssembly.Module | undefined;

export function kernelModule(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(readFileSync(builtFile("kernels/kernels.wasm")));
  return compiled;
}

export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Kernels {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Kernels;
}
