import { range } from "../numeric/arrays.ts";

/** One date's features as normal ranks, by name. */
export type RankedFeatures = (name: string) => Float64Array;

interface Driver {
  readonly weight: number;
  /** The feature, or the two whose product counts. */
  readonly features: readonly string[];
  /** When set, only stocks past this normal rank (below it, when negative) are affected. */
  readonly threshold?: number;
}

const TEXTBOOK: readonly Driver[] = [
  { weight: -0.68, features: ["ret_1w"] },
  { weight: 0.36, features: ["mom_52_4w"] },
  { weight: -0.31, features: ["vol_63d"] },
  { weight: 0.3, features: ["value"] },
  { weight: 0.25, features: ["quality"] },
  { weight: 0.36, features: ["mom_26w", "liquidity"] },
];

const SLOWER_CANDIDATES = [
  "ret_4w",
  "mom_26w",
  "mom_52_4w",
  "vol_63d",
  "size",
  "value",
  "quality",
  "growth",
  "liquidity",
  "sentiment",
];

/** The forms that a synthetic market's alpha can take. All but `textbook` draw their drivers from the seed. */
export const ALPHA_SHAPES = ["textbook", "linear", "interactions", "thresholds"] as const;
export type AlphaShape = (typeof ALPHA_SHAPES)[number];

export function chooseDrivers(shape: AlphaShape, random: () => number): readonly Driver[] {
  if (shape === "textbook") return TEXTBOOK;
  const unused = [...SLOWER_CANDIDATES];
  const feature = (): string => unused.splice(Math.floor(random() * unused.length), 1)[0];
  const signed = (least: number, most: number): number =>
    (random() < 0.5 ? -1 : 1) * (least + (most - least) * random());
  const slower = range(0, 5).map((index): Driver => {
    if (shape === "linear" || index < 2) return { weight: signed(0.2, 0.45), features: [feature()] };
    if (shape === "interactions") return { weight: signed(0.3, 0.55), features: [feature(), feature()] };
    return { weight: signed(0.3, 0.55), features: [feature()], threshold: signed(0.3, 1.3) };
  });
  return [{ weight: -0.5, features: ["ret_1w"] }, ...slower];
}

/** A driver's value for each stock, before it is standardised and weighted. */
export function driverValues({ features, threshold }: Driver, ranked: RankedFeatures): Float64Array {
  const [first, second] = features.map(ranked);
  if (threshold !== undefined) return first.map((rank) => Number(rank / threshold > 1));
  return second ? first.map((rank, stock) => rank * second[stock]) : first;
}
