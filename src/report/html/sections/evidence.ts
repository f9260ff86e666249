import type { Verdict } from "../../../evaluation/results.ts";
import type { Results } from "../../../study/results.ts";
import { fixed, percent } from "../../format.ts";
import { percentTick } from "../charts/figure.ts";
import { modelChart } from "../charts/models.ts";
import { grid, type Section } from "../layout.ts";
import type { Lineup } from "../lineup.ts";
import { type Content, type Markup, markup } from "../markup.ts";
import { type ColumnGroup, modelTable } from "../table.ts";

const TESTS: ColumnGroup[] = [
  [
    "Confidence",
    [
      ["DSR", ({ dsr }) => percent(dsr, 0)],
      ["PSR", ({ psr }) => percent(psr, 0)],
    ],
  ],
  [
    "Net beta-free return",
    [
      ["A year", ({ annualReturn }) => percent(annualReturn.netBetaFree)],
      ["t", ({ neweyWestT }) => fixed(neweyWestT)],
      ["Break-even cost, bp", ({ breakEvenCostBp }) => fixed(breakEvenCostBp, 1)],
    ],
  ],
];
const VERSUS_RIDGE: ColumnGroup = [
  "Gain over ridge",
  [
    ["A year", ({ versusRidge }) => percent(versusRidge?.annualDifference)],
    ["t", ({ versusRidge }) => fixed(versusRidge?.neweyWestT)],
  ],
];

function tiles(verdict: Verdict): Markup {
  const { trials, pValue, dayLatePValue, universePValue, expectedMaximumSharpe, overfittingProbability } = verdict;
  const chance = (value: number): string => (value < 0.001 ? "< 0.1%" : percent(value));
  const tile = (value: number, format: (value: number) => string, meaning: string): Content =>
    Number.isFinite(value) && markup`<li><b>${format(value)}</b>${meaning}</li>`;
  return markup`<ul class="tiles">${[
    tile(trials, String, `${trials === 1 ? "trial" : "trials"} counted, with any declared from earlier studies`),
    trials > 1 && tile(expectedMaximumSharpe, fixed, "is the Sharpe ratio that the best trial would reach by luck"),
    tile(pValue, chance, "chance that luck alone gives a best trial this good; evidence needs under 5%"),
    tile(dayLatePValue, chance, "is the same chance when trades are a day late"),
    tile(universePValue, chance, "is the same chance against these stocks merely held, in place of the index"),
    tile(
      overfittingProbability,
      percent,
      "of the time, the winner on half of the test is in the worse half on the rest",
    ),
  ]}</ul>`;
}

export function evidence({ verdict }: Results, { leaders, charted }: Lineup): Section {
  const compared = leaders.filter(({ figures }) => figures.versusRidge);
  const selected = verdict.trials > 1;
  const charts = [
    modelChart({
      title: "How sure is each Sharpe ratio",
      reading: `A bar that crosses zero could be no edge at all.${selected ? " The dashed line is what the best trial would reach by luck." : ""}`,
      entrants: charted,
      measures: [["Sharpe ratio", ({ sharpe }) => sharpe.netBetaFree]],
      interval: ({ sharpeInterval }) => sharpeInterval,
      threshold: selected ? verdict.expectedMaximumSharpe : undefined,
      format: fixed,
      x: { label: "Net beta-free Sharpe, 95% interval" },
    }),
    compared.length > 0 &&
      modelChart({
        title: "Better than ridge?",
        reading:
          "Net beta-free return less ridge's on the same dates. A bar that crosses zero shows no clear difference.",
        entrants: compared,
        measures: [["difference", ({ versusRidge }) => versusRidge!.annualDifference]],
        interval: ({ versusRidge }) => versusRidge!.interval,
        format: percent,
        x: { label: "Difference a year, 95% interval", tickFormat: percentTick },
      }),
    modelChart({
      title: "The price of trying many models",
      reading: "PSR judges a model alone; DSR allows for all the trials. The dashed line is 95%.",
      entrants: leaders,
      measures: [
        ["PSR", ({ psr }) => psr],
        ["DSR", ({ dsr }) => dsr],
      ],
      threshold: 0.95,
      format: (value) => percent(value, 0),
      x: { label: "Confidence", domain: [0, 1], ticks: [0, 0.5, 1], tickFormat: percentTick },
    }),
  ];
  return {
    id: "evidence",
    title: "Evidence",
    lead: "Try enough models and one will look good by luck. These figures ask whether the best did better than that.",
    body: markup`${tiles(verdict)}${grid(charts)}
${modelTable(leaders, compared.length > 0 ? [...TESTS, VERSUS_RIDGE] : TESTS, verdict.best)}
<p class="note">PSR, the probabilistic Sharpe ratio, is the confidence that the true net beta-free Sharpe ratio is above zero.
DSR, the deflated one, is the confidence that it is above what luck would give the best trial. Intervals and t allow for
returns that depend on earlier ones, but not for the number of trials. The verdict rests on the chance of luck above,
which comes from resampling all the trials together, so DSR can differ from it.</p>`,
  };
}
