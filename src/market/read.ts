import type { Liquidity } from "../costs/model.ts";
import { asFractions, type CostUnit, costUnitOf } from "../costs/units.ts";
import { byGroup, masked, range, scaled, shared, sharedArray, tabulate } from "../numeric/arrays.ts";
import { mean, standardDeviation } from "../numeric/moments.ts";
import { median } from "../numeric/ranks.ts";
import { during, linkRows } from "../panel/links.ts";
import { describeRow, numbersOf, type Panel } from "../panel/panel.ts";
import type { UniverseSettings } from "../panel/recipe.ts";
import { loadingColumn, TRADING_COLUMNS } from "../panel/trading-columns.ts";
import { estimateRisk, type EstimateSettings, refineRisk, type RiskMemory } from "../risk/estimates.ts";
import { STATISTICAL_FACTORS } from "../risk/loadings.ts";
import { neutralise } from "../risk/neutralise.ts";
import type { NumberColumn, TextColumn } from "../table/column.ts";
import { foldCase } from "../table/keys.ts";
import { type Benchmark, benchmarkReturns, benchmarkWeights, meanReturns } from "./benchmark.ts";
import { exposuresAt, type Market, type Timing } from "./market.ts";
import { readReturns, type ReturnUnit } from "./returns.ts";
import type { Roles } from "./roles.ts";
import { narrowUniverse } from "./universe.ts";

/** How a panel's columns become a market. A study and its picks use the same. */
export interface MarketSettings {
  readonly roles: Roles;
  readonly returnUnit?: ReturnUnit;
  readonly costUnits: Readonly<Partial<Record<CostRole, CostUnit>>>;
  readonly horizon: number;
  readonly periodsPerYear: number;
  /** Market days from a date to its trades. */
  readonly delay: 0 | 1;
  readonly universe: UniverseSettings;
  readonly benchmark?: Benchmark;
  /** Whether the risk model has statistical factors. */
  readonly hasFactors: boolean;
}

export const COST_ROLES = ["cost", "spread", "borrow"] as const;
export type CostRole = (typeof COST_ROLES)[number];

/** Where the risk estimates take up from, and where they are to be saved. */
export type Resumption = Omit<EstimateSettings, "findsFactors">;

/** 1 where a column is not 0, and `otherwise` where it is missing. */
function mask(column: NumberColumn | undefined, rows: number, otherwise: 0 | 1): Uint8Array {
  const flags = sharedArray(Uint8Array, rows).fill(otherwise);
  for (let row = 0; column && row < rows; row++) if (!Number.isNaN(column[row])) flags[row] = Number(column[row] !== 0);
  return flags;
}

/** Sectors may be given as numeric codes. */
function readSectors(panel: Panel, name: string): TextColumn {
  const texts = panel.texts.get(name);
  if (texts) return foldCase(texts);
  const numbers = numbersOf(panel, name);
  const labels = [...new Set(numbers)]
    .filter((code) => !Number.isNaN(code))
    .map(String)
    .sort();
  const codes = new Map(labels.map((label, code) => [Number(label), code]));
  return { codes: Int32Array.from(numbers, (value) => codes.get(value) ?? -1), labels };
}

function roleColumn(panel: Panel, name: string | undefined): NumberColumn | undefined {
  return name === undefined ? undefined : numbersOf(panel, name);
}

/** 1 for each row that is in the universe. */
export function readUniverse(
  panel: Panel,
  { roles, universe }: Pick<MarketSettings, "roles" | "universe">,
  notify?: (message: string) => void,
): Uint8Array {
  const eligible = mask(panel.numbers.get(TRADING_COLUMNS.eligible), panel.assetOfRow.length, 1);
  const columns = { money: roleColumn(panel, roles.money), price: roleColumn(panel, roles.price) };
  narrowUniverse(panel, eligible, columns, universe, notify);
  return eligible;
}

function readLiquidity(panel: Panel, settings: MarketSettings, volatility: Float64Array): Liquidity {
  const { roles, costUnits, horizon, periodsPerYear } = settings;
  const [given, spread, borrow] = COST_ROLES.map((role) => {
    const name = roles[role];
    if (name === undefined) return undefined;
    const column = numbersOf(panel, name);
    return asFractions(name, column, costUnits[role] ?? costUnitOf(name, column, "trade"), (row) =>
      describeRow(panel, row),
    );
  });
  const money = roleColumn(panel, roles.money);
  const daily =
    money &&
    (panel.numbers.get(TRADING_COLUMNS.volatility) ?? scaled(volatility, Math.sqrt(periodsPerYear / horizon / 252)));
  return { given, spread, borrow, money: money && shared(money), dailyVolatility: daily && shared(daily) };
}

/** What each row's first market day brought, which the panel tells on the stock's following row. */
function firstDayOf(panel: Panel, name: string, following: Int32Array): Float64Array | undefined {
  const column = panel.numbers.get(name);
  return column && shared(tabulate(following.length, (row) => column[following[row]] || 0));
}

/** A return is kept where its stock has a row when it ends. */
function withoutGaps(returns: Float64Array, nextRow: Int32Array): Float64Array {
  return shared(tabulate(returns.length, (row) => (nextRow[row] < 0 ? NaN : returns[row])));
}

/** Whether dates' mean returns are far nearer 0 than chance would put them. */
function isNetOfMarket(returns: Float64Array, means: Float64Array): boolean {
  const size = Math.sqrt(mean(means.map((value) => value * value)));
  return size < 0.05 * standardDeviation(returns) * Math.sqrt(means.length / returns.length);
}

/** Volatility and beta come from their columns where those have a value, and from past returns elsewhere. */
export function readMarket(
  panel: Panel,
  eligible: Uint8Array,
  settings: MarketSettings,
  resumption: Resumption,
): { market: Market; memory: RiskMemory } {
  const { roles, horizon, periodsPerYear, benchmark } = settings;
  const { dates, offsets, assets } = panel;
  const rows = panel.assetOfRow.length;
  const trading = (column: keyof typeof TRADING_COLUMNS): NumberColumn | undefined =>
    panel.numbers.get(TRADING_COLUMNS[column]);
  const calendar = { dates, offsets, assets, assetOfRow: shared(panel.assetOfRow), horizon, periodsPerYear };
  const [closeReturns = sharedArray(Float64Array, rows).fill(NaN), lateReturns] = [roles.return, roles.lateReturn].map(
    (name) => (name === undefined ? undefined : readReturns(panel, name, settings.returnUnit)),
  );
  const nextRow = linkRows(panel, horizon);
  const halted = mask(trading("halted"), rows, 0);
  // Where a suspended stock has no rows, the return before the suspension may run on to its end.
  const known = (returns: Float64Array): Float64Array =>
    lateReturns && !trading("halted") ? withoutGaps(returns, nextRow) : returns;
  const marks = known(closeReturns);

  const sectors = roles.sector === undefined ? undefined : readSectors(panel, roles.sector);
  const sector = sharedArray(Int32Array, rows);
  for (let row = 0; sectors && row < rows; row++) sector[row] = sectors.codes[row] + 1;
  const givenFactors = range(0, STATISTICAL_FACTORS).flatMap(
    (factor) => panel.numbers.get(loadingColumn(factor)) ?? [],
  );
  const marketReturns = meanReturns(marks, eligible, offsets);
  const { memory, ...estimates } = estimateRisk(
    {
      ...calendar,
      eligible,
      sector,
      marketReturns,
      returns: tabulate(rows, (row) => (halted[row] ? NaN : marks[row])),
    },
    { ...resumption, findsFactors: settings.hasFactors && givenFactors.length === 0 },
  );
  const { beta, risk } = estimates;
  const [givenBeta, givenVolatility] = [roleColumn(panel, roles.beta), roleColumn(panel, roles.volatility)];
  for (let row = 0; givenBeta && row < rows; row++) if (Number.isFinite(givenBeta[row])) beta[row] = givenBeta[row];
  for (let period = 0; period < dates.length; period++) {
    refineRisk(
      during(risk, offsets, period),
      during(eligible, offsets, period),
      givenVolatility && during(givenVolatility, offsets, period),
    );
  }

  const liquidity = readLiquidity(panel, settings, estimates.volatility);
  const weights = benchmarkWeights({ ...calendar, eligible, money: liquidity.money }, benchmark);
  const timing = (delay: 0 | 1, returns: Float64Array, blocked: NumberColumn | undefined): Timing => {
    const ofWeights = meanReturns(returns, benchmark ? weights : eligible, offsets);
    return {
      delay,
      returns,
      blocked: mask(blocked, rows, 0),
      benchmark: benchmarkReturns(benchmark, ofWeights, calendar, delay),
      universe: benchmark?.kind === "index" ? ofWeights : undefined,
    };
  };
  const following = horizon === 1 ? nextRow : linkRows(panel, 1);
  const sameClose = timing(0, closeReturns, trading("blocked"));
  const nextDay = lateReturns && {
    ...timing(1, lateReturns, firstDayOf(panel, TRADING_COLUMNS.firstDayBlocked, following)),
    untilFill: firstDayOf(panel, TRADING_COLUMNS.firstDayReturn, following),
  };
  const traded = (settings.delay === 1 && nextDay) || sameClose;
  const settledReturns = known(traded.returns);
  const residuals = byGroup(settledReturns, offsets, (values, period) =>
    neutralise(values, exposuresAt({ offsets, sector, beta, risk }, period), during(eligible, offsets, period)),
  );
  const { money } = liquidity;
  const isTrading = halted.map((flag) => 1 - flag);
  const market: Market = {
    ...calendar,
    ...estimates,
    correlations: settings.hasFactors ? [...estimates.correlations, ...givenFactors.map(shared)] : [],
    volatility: shared(givenVolatility ?? estimates.volatility),
    sectorNames: ["(none)", ...(sectors?.labels ?? [])],
    shortable: mask(roleColumn(panel, roles.shortable), rows, 1),
    residuals: shared(residuals),
    attainable: shared(eligible.map((flag, row) => flag & ~traded.blocked[row])),
    medianMoney: tabulate(dates.length, (period) =>
      money ? median(masked(during(money, offsets, period), during(isTrading, offsets, period))) : NaN,
    ),
    isNetOfMarket: isNetOfMarket(marks, marketReturns),
    benchmarkWeights: weights,
    eligible,
    halted,
    nextRow,
    traded,
    sameClose,
    nextDay,
    marks,
    settledReturns,
    sector,
    liquidity,
  };
  return { market, memory };
}
