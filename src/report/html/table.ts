import type { ModelFigures } from "../../evaluation/results.ts";
import { lineSwatch } from "./charts/legend.ts";
import type { Entrant } from "./lineup.ts";
import { type Markup, markup } from "./markup.ts";

export type Column = readonly [heading: string, cell: (figures: ModelFigures) => string];
export type ColumnGroup = readonly [heading: string, columns: readonly Column[]];

/** One row a model, whose first figure is the one that counts. On a phone the figures scroll and the names stay. */
export function modelTable(entrants: readonly Entrant[], groups: readonly ColumnGroup[], best: string | null): Markup {
  const columns = groups.flatMap(([, members]) =>
    members.map(([heading, cell], index) => ({ heading, cell, edge: index === 0 && markup` class="edge"` })),
  );
  const rows = entrants.map((entrant) => {
    const { name, label, place, figures } = entrant;
    return markup`<tr class="${name === best ? "best" : figures.kind}"><th scope="row"><div class="name">
<span class="place">${place ?? ""}</span>${lineSwatch(entrant)}<span>${label}</span></div></th>
${columns.map(({ cell, edge }) => markup`<td${edge}>${cell(figures)}</td>`)}</tr>\n`;
  });
  return markup`<div class="scroll" tabindex="0"><table>
<thead><tr><th rowspan="2" scope="col" class="corner">Model</th>
${groups.map(([heading, { length }]) => markup`<th colspan="${length}" class="group edge">${heading}</th>`)}</tr>
<tr>${columns.map(({ heading, edge }) => markup`<th scope="col"${edge}>${heading}</th>`)}</tr></thead>
<tbody>${rows}</tbody></table></div><p class="note phone">Wide tables scroll sideways.</p>`;
}
