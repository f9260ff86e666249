import type { Interval, ModelFigures } from "../../../evaluation/results.ts";
import { type Entrant, GREY } from "../lineup.ts";
import type { Markup } from "../markup.ts";
import { DOT, legend, type Shape, SHAPES, shapeSwatch } from "./legend.ts";
import { type Row, type RowChart, rowChart } from "./rows.ts";

export interface ModelChart extends Omit<RowChart, "rows" | "key"> {
  readonly entrants: readonly Entrant[];
  /** Up to three figures for each model. The last is the one that counts: it is solid, and written out. */
  readonly measures: readonly (readonly [label: string, value: (figures: ModelFigures) => number])[];
  readonly format: (value: number) => string;
  /** The bar behind the dots. By default it joins them. */
  readonly interval?: (figures: ModelFigures) => Interval;
}

/** One row for each model. */
export function modelChart({ entrants, measures, format, interval, ...chart }: ModelChart): Markup {
  const shapes = measures.map((_, index): Shape =>
    index === measures.length - 1 ? DOT : { symbol: index === 0 ? "circle" : "diamond2", isHollow: true },
  );
  const rows = entrants.map(({ label, colour, figures }): Row => {
    const values = measures.map(([, value]) => value(figures));
    return {
      label,
      dots: values.map((value, index) => ({ value, colour, shape: shapes[index] })),
      span: { ends: interval?.(figures) ?? [Math.min(...values), Math.max(...values)], colour },
      note: format(values[values.length - 1]),
      isReference: figures.kind === "reference",
    };
  });
  const key = legend(measures.map(([label], index) => [shapeSwatch(shapes[index], GREY), label]));
  return rowChart({ ...chart, rows, key: measures.length > 1 ? key : undefined });
}

export interface CategoryChart extends Omit<RowChart, "rows" | "key"> {
  readonly entrants: readonly Entrant[];
  /** Each with one value for each entrant. */
  readonly categories: readonly { readonly label: string; readonly values: readonly number[] }[];
}

/** One row for each year or sector, with a dot for each model. The dots are staggered, so that none hides another. */
export function categoryChart({ entrants, categories, ...chart }: CategoryChart): Markup {
  const rows = categories.map(({ label, values }) => ({
    label,
    dots: values.map((value, index) => ({
      value,
      colour: entrants[index].colour,
      shape: SHAPES[index],
      drop: 0.5 * ((index + 0.5) / values.length - 0.5),
    })),
  }));
  const key = legend(entrants.map(({ label, colour }, index) => [shapeSwatch(SHAPES[index], colour), label]));
  return rowChart({ ...chart, rows, key });
}
