import * as Plot from "@observablehq/plot";
import type { Interval } from "../../../evaluation/results.ts";
import { INK } from "../lineup.ts";
import type { Markup } from "../markup.ts";
import { shorten, textWidth } from "../text.ts";
import { type Axis, type Caption, COLUMN_WIDTH, draw, figure, HALO, MARGINS, zeroLine } from "./figure.ts";
import { DOT, type Shape } from "./legend.ts";

/** A longer label goes above its row, not beside it. */
const WIDEST_BESIDE = 125;
const MARGIN_TOP = 6;

interface Dot {
  readonly value: number;
  readonly colour: string;
  readonly shape?: Shape;
  /** How far below the row's line it sits, in rows. */
  readonly drop?: number;
}

export interface Row {
  readonly label: string;
  readonly dots: readonly Dot[];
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
    .flatMap((row, y) =>
      row.dots.map(({ value, colour, shape = DOT, drop = 0 }) => ({ value, colour, shape, y, drop })),
    )
    .filter(({ value }) => Number.isFinite(value));
  if (dots.length === 0) return figure(caption, null);
  const spans = rows.flatMap(({ span }, y) =>
    span?.ends.every(Number.isFinite) ? [{ low: span.ends[0], high: span.ends[1], colour: span.colour, y }] : [],
  );
  const widest = Math.max(...rows.map(({ label }) => textWidth(label)));
  const beside = widest <= WIDEST_BESIDE;
  const noteWidth = Math.max(...rows.map(({ note = "" }) => textWidth(note)));
  const rowHeight = beside ? 25 : 35;
  // Staggered dots need a band, not a line, to show which row they belong to.
  const staggered = dots.some(({ drop }) => drop !== 0);
  const chart = draw({
    height: MARGIN_TOP + rows.length * rowHeight + MARGINS.marginBottom,
    marginTop: MARGIN_TOP,
    marginLeft: beside ? widest + 14 : 14,
    marginRight: Math.max(MARGINS.marginRight, noteWidth + 12),
    x: { grid: true, ticks: 4, inset: 8, ...x },
    y: { axis: null, domain: beside ? [rows.length - 0.5, -0.5] : [rows.length - 0.7, -0.7] },
    marks: [
      Plot.ruleY([...rows.keys()], { strokeOpacity: staggered ? 0.05 : 0.08, strokeWidth: staggered ? 19 : 1 }),
      zeroLine(Plot.ruleX),
      Number.isFinite(threshold) ? Plot.ruleX([threshold], { strokeDasharray: "4 3" }) : null,
      Plot.ruleY(spans, { y: "y", x1: "low", x2: "high", stroke: "colour", strokeWidth: 3, strokeOpacity: 0.5 }),
      Plot.dot(dots, {
        x: "value",
        y: ({ y, drop }) => y + (beside ? drop : drop / 2),
        r: 4,
        symbol: ({ shape }: { shape: Shape }) => shape.symbol,
        fill: ({ shape, colour }) => (shape.isHollow ? "white" : colour),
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
