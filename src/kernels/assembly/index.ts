// Kernels allocate nothing: every usize argument is the address of a region that the caller owns.
// The hottest loops test at the bottom, because V8 keeps their constants outside the loop only then.
export { clear } from "./access";
export { binColumn, countEdges, countManyEdges, lookUpBins, transposeBins } from "./binning";
export { measureGradients, packGradients, sampleRows, squaredErrorGradients, weighRows } from "./gradients";
export { addGram } from "./gram";
export { buildHistogram } from "./histogram";
export { multiplyMatrices } from "./multiply";
export { adamStep, addOutputs, backpropagate, drawRows, pairRows, spreadRows, toFloats, widenColumns } from "./network";
export { pairGradients } from "./pairs";
export { partitionRows } from "./partition";
export { applyTrees } from "./predict";
export {
  balanceGroups,
  bestResponses,
  bestSums,
  centreRows,
  chargeVariables,
  totalRows,
  totalSlopes,
} from "./separable";
export { decaySeries, foldWindows, lagSeries, mapSeries, quantileWindows, scanWindows, tallySeries } from "./series";
export { sortValues, writeRanks } from "./sort";
export { findSplits } from "./split";
export { addTerm, gatherRanks, sumTerm } from "./terms";
