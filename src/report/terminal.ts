import Table from "cli-table3";
import type { ModelFigures } from "../evaluation/results.ts";
import type { Picks } from "../study/pick.ts";
import type { Results } from "../study/results.ts";
import { counted, fixed, percent } from "./format.ts";

const WIDTH = 100;
const MOST_TRIALS = 20;
const LARGEST_POSITIONS = 5;
const BORDERS = [
  "top",
  "top-mid",
  "top-left",
  "top-right",
  "bottom",
  "bottom-mid",
  "bottom-left",
  "bottom-right",
  "left",
  "left-mid",
  "mid",
  "mid-mid",
  "right",
  "right-mid",
];

/** Users' names may hold control characters, which a terminal would obey. */
function plain(text: string): string {
  return text.replaceAll(/\p{Cc}/gu, " ");
}

function wrap(text: string, indent = ""): string {
  return plain(text)
    .replaceAll(new RegExp(`(.{1,${WIDTH - indent.length}})(?: |$)`, "g"), `${indent}$1\n`)
    .trimEnd();
}

function table(head: string[], rows: readonly string[][], textColumns = [0]): string {
  const grid = new Table({
    head,
    colAligns: head.map((_, column) => (textColumns.includes(column) ? "left" : "right")),
    chars: { ...Object.fromEntries(BORDERS.map((border) => [border, ""])), middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  grid.push(...rows.map((row) => row.map(plain)));
  return grid.toString().replaceAll(/ +$/gm, "");
}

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

/** The largest positions, with the features that drive them, as plain text for a terminal. */
export function formatPicks({ date, positions }: Picks): string {
  const longs = positions.filter(({ weight }) => weight > 0);
  const shorts = positions.filter(({ weight }) => weight < 0).reverse();
  const total = (sizes: number[]): string => fixed(sizes.reduce((sum, size) => sum + Math.abs(size), 0));
  const rows = [longs, shorts].flatMap((side) =>
    side
      .toSorted(
        (one, other) =>
          Math.abs(other.weight) - Math.abs(one.weight) || Math.sign(one.weight) * (other.score - one.score),
      )
      .slice(0, LARGEST_POSITIONS)
      .map(({ asset, weight, trade, drivers }) => {
        const main = drivers.filter(({ effect }) => effect !== 0).slice(0, 3);
        return [
          asset,
          percent(weight, 2),
          percent(trade, 2),
          main.map(({ feature, effect }) => `${feature} (${effect > 0 ? "+" : "-"})`).join(", "),
        ];
      }),
  );
  const sides = `${longs.length} long (${total(longs.map(({ weight }) => weight))} of capital), ${shorts.length} short (${total(shorts.map(({ weight }) => weight))})`;
  return `For ${date}: ${sides}; trades add up to ${total(positions.map(({ trade }) => trade))}.\n\n${table(["Largest", "weight", "trade", "features that raise (+) or lower (-) the score"], rows, [0, 3])}`;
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
