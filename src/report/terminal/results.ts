import type { ModelFigures } from "../../evaluation/results.ts";
import type { Results } from "../../study/results.ts";
import { counted, fixed, percent } from "../format.ts";
import { plain, table, wrap } from "./layout.ts";

const MOST_TRIALS = 20;

type Column = readonly [heading: string, cell: (figures: ModelFigures) => string];

const RANKING: Column[] = [
  ["NDCG", ({ ndcg }) => fixed(ndcg, 4)],
  ["linear NDCG", ({ ndcgLinear }) => fixed(ndcgLinear, 4)],
  ["IC", ({ ic }) => fixed(ic, 4)],
  ["volatility corr.", ({ volatilityCorrelation }) => fixed(volatilityCorrelation)],
];
const PORTFOLIO: Column[] = [
  ["turnover", ({ turnover }) => fixed(turnover)],
  ["beta", ({ beta }) => fixed(beta)],
  ["realised", ({ realisedBeta }) => fixed(realisedBeta)],
  ["Sharpe gross", ({ sharpe }) => fixed(sharpe.gross)],
  ["net", ({ sharpe }) => fixed(sharpe.net)],
  ["beta-free", ({ sharpe }) => fixed(sharpe.netBetaFree)],
];
const DAY_LATE: Column = ["a day late", ({ dayLate }) => fixed(dayLate?.netBetaFree)];
const EVIDENCE: Column[] = [
  ["Sharpe 95% interval", ({ sharpeInterval }) => sharpeInterval.map((end) => fixed(end)).join(" to ")],
  ["t", ({ neweyWestT }) => fixed(neweyWestT)],
  ["PSR", ({ psr }) => fixed(psr)],
  ["DSR", ({ dsr }) => fixed(dsr)],
  ["break-even bp", ({ breakEvenCostBp }) => fixed(breakEvenCostBp, 1)],
  [
    "a year over ridge",
    ({ versusRidge }) =>
      versusRidge ? `${percent(versusRidge.annualDifference)} (t ${fixed(versusRidge.neweyWestT, 1)})` : "",
  ],
];

/** A study's figures, findings and verdict as plain text for a terminal. */
export function formatResults({ data, test, models, verdict, findings, volatilitySixths, config }: Results): string {
  const all = Object.entries(models);
  const trials = all.filter(([, { kind }]) => kind !== "reference");
  const merit = ([, { sharpe }]: (typeof all)[number]): number => sharpe.netBetaFree || -Infinity;
  const leaders =
    trials.length > MOST_TRIALS
      ? trials.toSorted((one, other) => merit(other) - merit(one) || 0).slice(0, MOST_TRIALS)
      : trials;
  const shown = [...leaders, ...all.filter(([, { kind }]) => kind === "reference")];
  const section = (title: string, columns: readonly Column[], rows = shown): string =>
    table(
      [title, ...columns.map(([heading]) => heading)],
      rows.map(([name, figures]) => [
        figures.kind === "reference" ? `(${name})` : name,
        ...columns.map(([, cell]) => cell(figures)),
      ]),
    );
  const sixths = table(
    ["Volatility sixth", "calmest", "2", "3", "4", "5", "wildest"],
    [
      ["in the top decile", ...volatilitySixths.map(({ topDecile }) => percent(topDecile))],
      ["in the bottom decile", ...volatilitySixths.map(({ bottomDecile }) => percent(bottomDecile))],
    ],
  );
  const relevant = findings.filter(
    ({ subject }) => !trials.some(([name]) => name === subject) || leaders.some(([name]) => name === subject),
  );
  const cost = data.roles.cost ? `costs from "${data.roles.cost}"` : `${config.costBp} bp a side`;
  const warmUp = test.warmUpPeriods > 0 ? `, after a warm-up of ${counted(test.warmUpPeriods, "date")}` : "";
  const cut = leaders.length < trials.length ? ` Showing the best ${MOST_TRIALS} of ${trials.length} trials.` : "";
  return [
    wrap(
      `${counted(data.assets, "stock")}, ${counted(data.periods, "date")}, ${counted(data.features.length, "feature")}. Tested from ${test.from} to ${test.to}${warmUp}, with the ${config.portfolio} portfolio and ${cost}. References are in brackets.${cut}`,
    ),
    section("Ranking", RANKING),
    sixths,
    section("Portfolio", data.roles.lateReturn ? [...PORTFOLIO, DAY_LATE] : PORTFOLIO),
    section("Evidence", EVIDENCE, leaders),
    ...relevant.map(({ code, subject, message }) => `${code}: ${plain(subject)}\n${wrap(message, "  ")}`),
    wrap(
      `Best Sharpe ratio expected by luck: ${fixed(verdict.expectedMaximumSharpe)}. Probability of backtest overfitting: ${percent(verdict.overfittingProbability, 0)}.`,
    ),
    wrap(`Verdict: ${verdict.message}`),
  ].join("\n\n");
}

/** The net beta-free Sharpe ratio of every model in several studies of one market. */
export function formatSideBySide(studies: readonly (readonly [title: string, results: Results])[]): string {
  const names = [...new Set(studies.flatMap(([, { models }]) => Object.keys(models)))];
  const isReference = (name: string): boolean => studies.some(([, { models }]) => models[name]?.kind === "reference");
  const rows = [...names.filter((name) => !isReference(name)), ...names.filter(isReference)].map((name) => [
    isReference(name) ? `(${name})` : name,
    ...studies.map(([, { models }]) => fixed(models[name]?.sharpe.netBetaFree)),
  ]);
  const evidence = ["Evidence of profit", ...studies.map(([, { verdict }]) => (verdict.evidence ? "yes" : "no"))];
  return table(["Sharpe after costs and beta", ...studies.map(([title]) => title)], [...rows, evidence]);
}
