import cdf from "@stdlib/stats-base-dists-normal-cdf";
import quantile from "@stdlib/stats-base-dists-normal-quantile";

export function normalCdf(value: number): number {
  return cdf(value, 0, 1);
}

export function normalQuantile(probability: number): number {
  return quantile(probability, 0, 1);
}
