import type { Picks } from "../../study/pick.ts";
import { fixed, percent } from "../format.ts";
import { table } from "./layout.ts";

const LARGEST_POSITIONS = 5;

/** The largest positions, with the features that drive them, as plain text for a terminal. */
export function formatPicks({ date, positions }: Picks): string {
  const longs = positions.filter(({ weight }) => weight > 0);
  const shorts = positions.filter(({ weight }) => weight < 0).reverse();
  const total = (sizes: number[]): string => fixed(sizes.reduce((sum, size) => sum + Math.abs(size), 0));
  const rows = [longs, shorts].flatMap((side) =>
    side
      .toSorted(
        (one, other) =>
          Math.abs(other.weight) - Math.abs(one.weight) || Math.sign(one.weight) * (other.score - one.score),
      )
      .slice(0, LARGEST_POSITIONS)
      .map(({ asset, weight, trade, drivers }) => {
        const main = drivers.filter(({ effect }) => effect !== 0).slice(0, 3);
        return [
          asset,
          percent(weight, 2),
          percent(trade, 2),
          main.map(({ feature, effect }) => `${feature} (${effect > 0 ? "+" : "-"})`).join(", "),
        ];
      }),
  );
  const sides = `${longs.length} long (${total(longs.map(({ weight }) => weight))} of capital), ${shorts.length} short (${total(shorts.map(({ weight }) => weight))})`;
  return `For ${date}: ${sides}; trades add up to ${total(positions.map(({ trade }) => trade))}.\n\n${table(["Largest", "weight", "trade", "features that raise (+) or lower (-) the score"], rows, [0, 3])}`;
}
