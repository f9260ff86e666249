import * as Plot from "@observablehq/plot";
import type { VolatilitySixth } from "../../../evaluation/results.ts";
import type { Results } from "../../../study/results.ts";
import { fixed } from "../../format.ts";
import { draw, figure, percentTick } from "../charts/figure.ts";
import { legend, lineSwatch } from "../charts/legend.ts";
import { modelChart } from "../charts/models.ts";
import { scatterChart } from "../charts/scatter.ts";
import { grid, type Section } from "../layout.ts";
import { INK, type Lineup, PALE } from "../lineup.ts";
import type { Markup } from "../markup.ts";

const BAR_WIDTH = 0.36;
const EXTREMES = [
  { field: "topDecile", label: "among the best tenth", colour: INK, shift: -BAR_WIDTH },
  { field: "bottomDecile", label: "among the worst tenth", colour: PALE, shift: 0 },
] as const;

function extremesChart(sixths: readonly VolatilitySixth[]): Markup {
  const caption = {
    title: "Who lands in the extremes",
    reading:
      "If both bars grow to the right, volatile stocks win more often and also lose more often. The dashed line is chance.",
  };
  if (!sixths.some(({ topDecile }) => topDecile > 0)) return figure(caption, null);
  const names = sixths
    .map((_, index) => String(index + 1))
    .with(0, "calmest")
    .with(-1, "wildest");
  const chart = draw({
    x: {
      label: "Stocks by volatility, in sixths",
      ticks: [...names.keys()],
      tickFormat: (index: number) => names[index],
    },
    y: { label: "How often, in the next period", tickFormat: percentTick, grid: true, nice: true },
    marks: [
      EXTREMES.map(({ field, colour, shift }) =>
        Plot.rectY(sixths, {
          x1: (_, index) => index + shift,
          x2: (_, index) => index + shift + BAR_WIDTH,
          y1: 0,
          y2: field,
          fill: colour,
        }),
      ),
      Plot.ruleY([0.1], { strokeDasharray: "4 3" }),
    ],
  });
  return figure(caption, [chart, legend(EXTREMES.map((extreme) => [lineSwatch(extreme), extreme.label]))]);
}

/** NDCG means nothing alone, so the references' are always given with it. */
function ndcgInContext({ trials, references }: Lineup): string {
  const highest = Math.max(...trials.map(({ figures }) => figures.ndcg).filter(Number.isFinite));
  const top = trials.find(({ figures }) => figures.ndcg === highest);
  if (!top || Number.isNaN(top.figures.sharpe.netBetaFree)) return "";
  const yardsticks = references.map(({ label, figures }) => `${label} ${fixed(figures.ndcg, 3)}`).join(", ");
  return ` Here ${top.label} has the highest NDCG of the trials, ${fixed(highest, 3)} (${yardsticks}), and a net beta-free Sharpe ratio of ${fixed(top.figures.sharpe.netBetaFree)}.`;
}

export function trap({ volatilitySixths }: Results, lineup: Lineup): Section {
  return {
    id: "trap",
    title: "The trap",
    lead: `A model can score well on NDCG just by picking volatile stocks, and still lose money.${ndcgInContext(lineup)}`,
    body: grid(
      scatterChart(
        {
          title: "Ranking score against Sharpe ratio",
          reading:
            "Further right ranks better by NDCG, but only higher earns more for its risk. Squares are references.",
        },
        lineup,
        { label: "NDCG", value: ({ figures }) => figures.ndcg },
        { label: "Net beta-free Sharpe ratio", value: ({ figures }) => figures.sharpe.netBetaFree },
      ),
      modelChart({
        title: "What costs and beta take",
        reading: "Follow each model from its ring to its solid dot, which is what remains after costs and beta.",
        entrants: lineup.charted,
        measures: [
          ["gross", ({ sharpe }) => sharpe.gross],
          ["net of costs", ({ sharpe }) => sharpe.net],
          ["net and beta-free", ({ sharpe }) => sharpe.netBetaFree],
        ],
        format: fixed,
        x: { label: "Sharpe ratio" },
      }),
      extremesChart(volatilitySixths),
    ),
  };
}
