import { range } from "../../../numeric/arrays.ts";
import type { Axis } from "./figure.ts";
import type { Line } from "./lines.ts";

/** A log scale cannot reach zero, so ruin is drawn here. */
const LEAST_CAPITAL = 0.01;
const WIDEST_LINEAR_RATIO = 8;

/** A log scale once one line's growth would flatten the others. */
export function capitalAxis(lines: readonly Line[]): Axis {
  const values = lines.flatMap(({ points }) => points.map(([, value]) => value)).filter(Number.isFinite);
  const low = Math.max(
    LEAST_CAPITAL,
    values.reduce((least, value) => Math.min(least, value), 1),
  );
  const high = values.reduce((most, value) => Math.max(most, value), 1);
  if (high / low <= WIDEST_LINEAR_RATIO) return { label: "Value of 1 invested" };
  const powers = range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
  const ticks = powers
    .filter((power) => power % Math.ceil(powers.length / 8) === 0)
    .flatMap((power) => (high / low < 500 ? [1, 2, 5] : [1]).map((digit) => digit * 10 ** power))
    .filter((tick) => tick >= low && tick <= high);
  return {
    label: "Value of 1 invested (log scale)",
    type: "log",
    domain: [low, high],
    clamp: true,
    nice: false,
    ticks,
  };
}
