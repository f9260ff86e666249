import * as Plot from "@observablehq/plot";
import { type Entrant, GREY, type Lineup, PALE } from "../lineup.ts";
import type { Markup } from "../markup.ts";
import { textWidth } from "../text.ts";
import { type Caption, COLUMN_WIDTH, draw, figure, HALO, MARGINS, zeroLine } from "./figure.ts";
import { DOT, legend, shapeSwatch } from "./legend.ts";
import { placeLabels, type Spot } from "./place-labels.ts";

/** A longer name gives way to the model's place in the table. */
const WIDEST_LABEL = 110;
const HEIGHT = 300;
const FRAME = {
  left: MARGINS.marginLeft,
  right: COLUMN_WIDTH - MARGINS.marginRight,
  top: MARGINS.marginTop,
  bottom: HEIGHT - MARGINS.marginBottom,
};

interface Dimension {
  readonly label: string;
  readonly value: (entrant: Entrant) => number;
}

/** A domain with room around the values, and the way to pixels and back, which placing labels needs. */
function scale(
  values: readonly number[],
  from: number,
  to: number,
): { domain: number[]; pixel: (value: number) => number; value: (pixel: number) => number } {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const room = 0.1 * (most - least || 1);
  const [low, high] = [least - room, most + room];
  return {
    domain: [low, high],
    pixel: (value) => from + ((value - low) / (high - low)) * (to - from),
    value: (pixel) => low + ((pixel - from) / (to - from)) * (high - low),
  };
}

/** Every trial and reference as a dot. Leaders and references are named. */
export function scatterChart(caption: Caption, lineup: Lineup, x: Dimension, y: Dimension): Markup {
  const defined = (entrants: readonly Entrant[]): Entrant[] =>
    entrants.filter((entrant) => Number.isFinite(x.value(entrant) + y.value(entrant)));
  const [leaders, references] = [defined(lineup.leaders), defined(lineup.references)];
  const others = defined(lineup.trials).filter((trial) => !leaders.includes(trial));
  const all = [...leaders, ...references, ...others];
  if (all.length === 0) return figure(caption, null);

  const across = scale(all.map(x.value), FRAME.left, FRAME.right);
  const up = scale([0, ...all.map(y.value)], FRAME.bottom, FRAME.top);
  const point = (spot: Spot): number[] => [across.value(spot.x), up.value(spot.y)];
  const numbered = leaders.filter(({ label }) => textWidth(label) > WIDEST_LABEL);
  const labels = placeLabels(
    [...references, ...leaders].map((entrant) => ({
      x: across.pixel(x.value(entrant)),
      y: up.pixel(y.value(entrant)),
      text: numbered.includes(entrant) ? `#${entrant.place}` : entrant.label,
    })),
    { ...FRAME, right: COLUMN_WIDTH },
  );
  const position = { x: x.value, y: y.value };
  const chart = draw({
    height: HEIGHT,
    x: { label: x.label, domain: across.domain, grid: true },
    y: { label: y.label, domain: up.domain, grid: true },
    marks: [
      zeroLine(Plot.ruleY),
      Plot.dot(others, { ...position, r: 2.5, fill: PALE }),
      labels.map(({ tether }) => tether && Plot.line(tether.map(point), { stroke: GREY, strokeWidth: 1 })),
      Plot.dot(leaders.toReversed(), { ...position, r: 5.5, fill: "colour", stroke: "white", strokeWidth: 1 }),
      Plot.dot(references, { ...position, r: 4.5, symbol: "square", stroke: "colour" }),
      Plot.text(labels.map(point), { text: labels.map(({ text }) => text), ...HALO }),
    ],
  });
  const key = numbered.map(({ colour, place, label }): [Markup, string] => [
    shapeSwatch(DOT, colour),
    `#${place} ${label}`,
  ]);
  if (others.length > 0) key.push([shapeSwatch(DOT, PALE), "other trials"]);
  return figure(caption, [chart, key.length > 0 && legend(key)]);
}
