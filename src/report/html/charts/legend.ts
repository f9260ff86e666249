import type { Entrant } from "../lineup.ts";
import { type Content, type Markup, markup } from "../markup.ts";

const OUTLINES = {
  circle: markup`<circle cx="6" cy="6" r="4"/>`,
  square: markup`<path d="M2.5 2.5h7v7h-7z"/>`,
  triangle: markup`<path d="M6 1.5l4.5 8h-9z"/>`,
  diamond2: markup`<path d="M6 1l5 5-5 5-5-5z"/>`,
};

export interface Shape {
  /** By Plot's name for it. */
  readonly symbol: keyof typeof OUTLINES;
  readonly isHollow?: boolean;
}

export const DOT: Shape = { symbol: "circle" };

/** As many as there are colours, so that no dot is told by its colour alone. */
export const SHAPES: readonly Shape[] = [false, true].flatMap((isHollow) =>
  (Object.keys(OUTLINES) as Shape["symbol"][]).map((symbol) => ({ symbol, isHollow })),
);

function swatch(width: number, colour: string, drawing: Markup): Markup {
  return markup`<svg class="swatch" width="${width}" height="12" color="${colour}" stroke="currentColor" stroke-width="1.5" fill="none" aria-hidden="true">${drawing}</svg>`;
}

export function lineSwatch({ colour, dash, place }: Pick<Entrant, "colour" | "dash" | "place">): Markup {
  const pattern = dash !== undefined && markup` stroke-dasharray="${dash}"`;
  return swatch(26, colour, markup`<path d="M0 6h26" stroke-width="${dash && !place ? 1.2 : 3}"${pattern}/>`);
}

export function shapeSwatch({ symbol, isHollow }: Shape, colour: string): Markup {
  return swatch(12, colour, markup`<g fill="${isHollow ? "none" : "currentColor"}">${OUTLINES[symbol]}</g>`);
}

export function legend(items: readonly (readonly [swatch: Markup, label: Content])[]): Markup {
  return markup`<ul class="legend">${items.map(([sample, label]) => markup`<li>${sample}<span>${label}</span></li>`)}</ul>`;
}
