import { toLightgbmText } from "../boosting/lightgbm-text.ts";
import { InputError } from "../errors.ts";
import { RANK_UNIT } from "../panel/ranked.ts";
import type { Strategy } from "./strategy.ts";

/** A tree strategy's model in LightGBM's text format. It takes the columns of `rankedFeatures`, in their order. */
export function strategyToLightgbmText({ name, model, features }: Strategy): string {
  if (!model?.booster || model.terms.length > 0) {
    throw new InputError(
      `${name} is not made of trees alone, so LightGBM's format cannot hold it. Choose a tree model with --model.`,
    );
  }
  const trees = model.booster.trees.map((tree) => ({
    ...tree,
    threshold: tree.threshold.map((threshold) => threshold / RANK_UNIT),
  }));
  return toLightgbmText({ ...model.booster, trees }, features);
}
