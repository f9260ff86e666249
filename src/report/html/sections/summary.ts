import type { Results } from "../../../study/results.ts";
import { counted, fixed, percent } from "../../format.ts";
import { folded } from "../layout.ts";
import type { Lineup } from "../lineup.ts";
import { type Markup, markup } from "../markup.ts";
import { type Column, type ColumnGroup, modelTable } from "../table.ts";
import { findingsList } from "./findings.ts";
import { costsOf } from "./method.ts";

/** Beyond this many trials, the first screen shows only the leaders. */
const MOST_UNFOLDED = 14;
const MOST_FOLDED = 100;

const SHARPE: Column[] = [
  ["Net, beta-free", ({ sharpe }) => fixed(sharpe.netBetaFree)],
  ["Net", ({ sharpe }) => fixed(sharpe.net)],
  ["Gross", ({ sharpe }) => fixed(sharpe.gross)],
];
const DAY_LATE: Column = ["Beta-free, a day late", ({ dayLate }) => fixed(dayLate?.netBetaFree)];
const RANKING: Column[] = [
  ["NDCG", ({ ndcg }) => fixed(ndcg, 3)],
  ["IC", ({ ic }) => fixed(ic, 3)],
  ["Volatility corr.", ({ volatilityCorrelation }) => fixed(volatilityCorrelation)],
];
const PORTFOLIO: Column[] = [
  ["Net return a year", ({ annualReturn }) => percent(annualReturn.net)],
  ["Worst drawdown", ({ maxDrawdown }) => percent(maxDrawdown)],
  ["Turnover", ({ turnover }) => fixed(turnover)],
];
const BETA: Column[] = [
  ["Predicted", ({ beta }) => fixed(beta)],
  ["Realised", ({ realisedBeta }) => fixed(realisedBeta)],
];

function tables({ data, verdict }: Results, { trials, leaders, references }: Lineup): Markup {
  const groups: ColumnGroup[] = [
    ["Sharpe ratio", data.roles.lateReturn ? [...SHARPE, DAY_LATE] : SHARPE],
    ["Ranking", RANKING],
    ["Portfolio", PORTFOLIO],
    ["Beta", BETA],
  ];
  const shown = trials.length > MOST_UNFOLDED ? leaders : trials;
  const longList = trials.slice(0, MOST_FOLDED);
  const summary =
    longList.length < trials.length
      ? `The best ${MOST_FOLDED} of ${counted(trials.length, "trial")}; results.json has them all`
      : `All ${counted(trials.length, "trial")}`;
  const oracle = data.roles.truth ? ", and oracle knows the true expected returns" : "";
  return markup`${modelTable([...shown, ...references], groups, verdict.best)}
<p class="note">Rows in italics are references, never winners: random ranks by chance, volatility buys the wildest stocks${oracle}.
Net is after costs; beta-free also takes out the market's part. NDCG scores the top of the list, and IC is the rank
correlation of the whole list with the next return. Turnover is capital traded per date.</p>
${shown !== trials && folded(summary, modelTable([...longList, ...references], groups, verdict.best))}`;
}

function headline({ verdict: { evidence, best }, findings }: Results): { text: string; tone: "yes" | "no" } {
  if (!evidence) return { text: "No evidence of profit", tone: "no" };
  // The statistics cannot see that scores were made with hindsight, so that doubt comes first.
  if (findings.some(({ code, subject }) => code === "too-good" && subject === best)) {
    return { text: "The best result is too good to trust", tone: "no" };
  }
  return { text: "Evidence of profit in this test", tone: "yes" };
}

/** The first screen: the verdict, the findings and the table of models. */
export function summary(results: Results, lineup: Lineup): Markup {
  const { data, test, verdict, findings, config } = results;
  const { text, tone } = headline(results);
  return markup`<section id="summary"><div class="opening">
<div class="verdict ${tone}"><h1>${text}</h1><p>${verdict.message}</p>
<p class="note">${counted(data.assets, "stock")}, tested on ${counted(test.periods, "date")} from ${test.from} to ${test.to}, with the
${config.portfolio ?? ""} portfolio and costs of ${costsOf(results)}. A backtest is no promise of future returns.</p></div>
${findingsList(findings, lineup)}</div>${tables(results, lineup)}</section>\n`;
}
