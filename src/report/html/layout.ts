import { type Content, type Markup, markup } from "./markup.ts";

export interface Section {
  readonly id: string;
  readonly title: string;
  /** What the section is for, in a sentence or two. */
  readonly lead: string;
  readonly body: Content;
}

export function section({ id, title, lead, body }: Section): Markup {
  return markup`<section id="${id}"><h2>${title}</h2><p class="lead">${lead}</p>${body}</section>\n`;
}

/** Three columns on a laptop, two on paper and one on a phone. */
export function grid(...cells: Content[]): Markup {
  return markup`<div class="grid">${cells}</div>`;
}

export function folded(summary: Content, body: Content): Markup {
  return markup`<details><summary>${summary}</summary>${body}</details>`;
}

/** Terms with their values. A term without a value is left out. */
export function facts(pairs: readonly (readonly [term: string, value: Content | undefined])[]): Markup {
  const items = pairs.map(([term, value]) => (value ? markup`<dt>${term}</dt><dd>${value}</dd>` : null));
  return markup`<dl class="facts">${items}</dl>`;
}
