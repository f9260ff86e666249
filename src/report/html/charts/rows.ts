import * as Plot from "@observablehq/plot";
import type { Interval, ModelFigures } from "../../../evaluation/results.ts";
import { type Entrant, GREY, INK } from "../lineup.ts";
import type { Markup } from "../markup.ts";
import { shorten, textWidth } from "../text.ts";
import { type Axis, type Caption, COLUMN_WIDTH, draw, figure, HALO, MARGINS, zeroLine } from "./figure.ts";
import { legend, type Shape, shapeSwatch } from "./legend.ts";

/** A longer label goes above its row, not beside it. */
const WIDEST_BESIDE = 125;
const MARGIN_TOP = 6;

export interface Row {
  readonly label: string;
  readonly dots: readonly { readonly value: number; readonly colour: string; readonly shape?: Shape }[];
  readonly span?: { readonly ends: Interval; readonly colour: string };
  /** The row's main figure, written at its right. */
  readonly note?: string;
  readonly isReference?: boolean;
}

export interface RowChart extends Caption {
  readonly rows: readonly Row[];
  readonly x: Axis;
  readonly key?: Markup;
  /** A level to compare with, drawn as a dashed line. */
  readonly threshold?: number;
}

function labelMarks(rows: readonly Row[], beside: boolean): Plot.Markish {
  const position = beside ? ({ dx: -8, textAnchor: "end" } as const) : ({ dy: -14, dx: -10, ...HALO } as const);
  return [false, true].map((italic) =>
    Plot.text(rows, {
      filter: ({ isReference = false }: Row) => isReference === italic,
      text: ({ label }: Row) => shorten(label, COLUMN_WIDTH - 20),
      y: (_, index) => index,
      frameAnchor: "left",
      fontStyle: italic ? "italic" : undefined,
      ...position,
    }),
  );
}

/** Named rows along one scale of numbers. Rows are placed by position, so equal or odd names do no harm. */
export function rowChart({ rows, x, key, threshold = NaN, ...caption }: RowChart): Markup {
  const dots = rows
    .flatMap((row, y) => row.dots.map(({ value, colour, shape = "dot" }) => ({ value, colour, shape, y })))
    .filter(({ value }) => Number.isFinite(value));
  if (dots.length === 0) return figure(caption, null);
  const spans = rows.flatMap(({ span }, y) =>
    span?.ends.every(Number.isFinite) ? [{ low: span.ends[0], high: span.ends[1], colour: span.colour, y }] : [],
  );
  const widest = Math.max(...rows.map(({ label }) => textWidth(label)));
  const beside = widest <= WIDEST_BESIDE;
  const noteWidth = Math.max(...rows.map(({ note = "" }) => textWidth(note)));
  const rowHeight = beside ? 25 : 35;
  const chart = draw({
    height: MARGIN_TOP + rows.length * rowHeight + MARGINS.marginBottom,
    marginTop: MARGIN_TOP,
    marginLeft: beside ? widest + 14 : 14,
    marginRight: Math.max(MARGINS.marginRight, noteWidth + 12),
    x: { grid: true, ticks: 4, inset: 8, ...x },
    y: { axis: null, domain: beside ? [rows.length - 0.5, -0.5] : [rows.length - 0.7, -0.7] },
    marks: [
      Plot.ruleY([...rows.keys()], { strokeOpacity: 0.08 }),
      zeroLine(Plot.ruleX),
      Number.isFinite(threshold) ? Plot.ruleX([threshold], { strokeDasharray: "4 3" }) : null,
      Plot.ruleY(spans, { y: "y", x1: "low", x2: "high", stroke: "colour", strokeWidth: 3, strokeOpacity: 0.5 }),
      Plot.dot(dots, {
        x: "value",
        y: "y",
        r: 4,
        symbol: ({ shape }: { shape: Shape }) => (shape === "diamond" ? "diamond2" : "circle"),
        fill: ({ shape, colour }) => (shape === "dot" ? colour : "white"),
        stroke: "colour",
      }),
      labelMarks(rows, beside),
      Plot.text(rows, {
        text: "note",
        y: (_, index) => index,
        frameAnchor: "right",
        dx: noteWidth + 10,
        fill: INK,
      }),
    ],
  });
  return figure(caption, [chart, key ?? null]);
}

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
  const shapes = measures.map((_, index): Shape => {
    if (index === measures.length - 1) return "dot";
    return index === 0 ? "ring" : "diamond";
  });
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

/** The key to rows that hold one dot for each model. */
export function dotKey(entrants: readonly Entrant[]): Markup {
  return legend(entrants.map(({ label, colour }) => [shapeSwatch("dot", colour), label]));
}
