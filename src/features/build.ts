import { InputError, listSome } from "../errors.ts";
import { comparesEveryDay } from "../formulas/evaluate.ts";
import { dependencies } from "../formulas/graph.ts";
import { collectShared } from "../kernels/collect.ts";
import { announce } from "../kernels/parallel-helpers.ts";
import { type Sharing, threadsFor } from "../kernels/parallel.ts";
import { survivorshipWarning } from "../market/survivors.ts";
import { mapValues, shared, sharedArray, withoutUndefined } from "../numeric/arrays.ts";
import { takeTexts } from "../panel/arrange.ts";
import { checkIsData, type TableData } from "../panel/create.ts";
import type { Panel } from "../panel/panel.ts";
import { type Fundamentals, joinPublished, publishedFor } from "../panel/published.ts";
import type { Every, UniverseSettings } from "../panel/recipe.ts";
import { TRADING_COLUMNS } from "../panel/trading-columns.ts";
import { periodEnds } from "../prices/calendar.ts";
import type { PriceOptions } from "../prices/fields.ts";
import { type Exchange, readExchange } from "../prices/listings.ts";
import { CleaningLog, type PriceEvent } from "../prices/log.ts";
import { createPrices, isPrices, type Prices } from "../prices/stack.ts";
import type { NumberColumn, TextColumn } from "../table/column.ts";
import { addMonths, formatDate } from "../table/days.ts";
import { checkSize } from "../table/frame.ts";
import { type Catalogue, checkColumnNames, compileCatalogue } from "./catalogue.ts";
import { customColumn, type FeatureFunction } from "./custom.ts";
import { type FieldSource, hasMeanPrice, marketReturns, offeredFields } from "./fields.ts";
import { dependOnScale, PanelGround } from "./ground.ts";
import { type Layout, layOut } from "./layout.ts";
import { findRelations, halfOf, loadingColumns } from "./relations.ts";
import { applyUniverse, forwardReturns, lastRow, statusColumns } from "./trading.ts";

/** How to turn prices into a panel. The options of `PriceOptions` that name columns apply to rows and columns. */
export interface FeatureOptions extends PriceOptions, UniverseSettings, Partial<Sharing> {
  /** How often each stock has a row. Default: `"week"`. */
  readonly every?: Every;
  /** The days of trading that a stock needs before it enters. Default: 63. */
  readonly minHistory?: number;
  /** Your own features as formulas, by column name, beside the built-in ones. `readFormulas` reads a file of them. */
  readonly formulas?: Readonly<Record<string, string>>;
  /** Your own features as functions. */
  readonly features?: Readonly<Record<string, FeatureFunction>>;
  /** From `readFundamentals`. Its columns are features, and formulas can use them. */
  readonly fundamentals?: Fundamentals;
  /** Told of every single thing that a cleaning rule did; `onNotice` gets a summary. */
  readonly onEvent?: (event: PriceEvent) => void;
}

/** How much of a panel is needed, when that is not all of it. */
export interface Extent {
  /** The first day that needs rows, given the last. */
  readonly from: (lastDay: number) => number;
  readonly features: readonly string[];
}

function sectorsOf({ sectors, offsets }: Prices, { stretches, ends, assetOfRow }: Layout): TextColumn | undefined {
  if (!sectors) return undefined;
  const rows = new Int32Array(assetOfRow.length);
  for (const { listing, firstPeriod, allRows } of stretches) {
    const { start, prices, stock } = listing;
    allRows.forEach(
      (row, at) =>
        (rows[row] =
          offsets[stock.asset] + lastRow(listing, Math.min(ends[firstPeriod + at] - start, prices.length - 1))),
    );
  }
  return takeTexts(sectors, rows);
}

function report(
  table: Prices,
  panel: Panel,
  fields: readonly string[],
  log: CleaningLog,
  { onEvent, onNotice }: FeatureOptions,
): void {
  if (onEvent) for (const event of log.events) onEvent(event);
  if (!onNotice) return;
  const entered = new Set(panel.assets);
  const absent = table.assets.filter((asset) => !entered.has(asset));
  const survivors = survivorshipWarning(panel, new Uint8Array(panel.numbers.get(TRADING_COLUMNS.halted)!));
  const notices = [
    fields.includes("amount") &&
      !fields.includes("value") &&
      "No log_value_63d or log_amihud_63d: a lone close may be adjusted, and times volume it would reveal later splits and dividends. To have them, add an amount column (money traded), or both close and adj_close.",
    ...log.summary(),
    absent.length > 0 && `Never in the panel, for too few days of trading: ${listSome(absent)}.`,
    survivors && `Survivorship: ${survivors}`,
    ...(panel.recipe?.scaleDependent ?? []).map(
      (name) => `The formula ${name} depends on the level of adjusted prices, which reveals later splits.`,
    ),
  ];
  for (const notice of notices) if (notice) onNotice(notice);
}

/** The first day of the half year of the first date that is needed, since peers and risk factors are found then. */
function firstDay({ days }: Exchange, catalogue: Catalogue, extent: Extent | undefined): number {
  const needed = extent?.from(days[days.length - 1]) ?? -Infinity;
  if (needed < days[0] || comparesEveryDay(catalogue.nodes, [...catalogue.own.values()])) return -Infinity;
  return addMonths(0, 6 * halfOf(needed));
}

export function buildPanel(table: Prices, options: FeatureOptions, extent?: Extent): Panel {
  const {
    every = "week",
    minHistory = 63,
    formulas = {},
    features: functions = {},
    fundamentals,
    threads,
    onProgress,
  } = options;
  const { members, top, minMoney, minPrice } = options;
  if (!(Number.isInteger(minHistory) && minHistory >= 1)) {
    throw new InputError("--min-history must be a whole number of days, at least 1.");
  }
  const published = [...(fundamentals?.table.numbers.keys() ?? [])];
  checkColumnNames([...Object.keys(formulas), ...Object.keys(functions), ...published], "feature");
  const fields = offeredFields(table);
  const catalogue = compileCatalogue(formulas, {
    fields,
    fundamentals: published,
    hasSectors: table.sectors !== undefined,
  });
  const { nodes } = catalogue;
  const wanted = [...catalogue.builtIn, ...catalogue.own].filter(([name]) => extent?.features.includes(name) ?? true);

  // This file brings the code of every stage that helpers share.
  announce("features/build.js", threadsFor(1e-6 * table.days.length, threads));
  const log = new CleaningLog();
  const exchange = readExchange({ ...table, numbers: mapValues(table.numbers, shared), days: shared(table.days) }, log);
  const layout = layOut(
    exchange,
    table.assets,
    periodEnds(exchange.days, every),
    minHistory,
    firstDay(exchange, catalogue, extent),
  );
  checkSize("The panel", layout.assetOfRow.length, wanted.length + Object.keys(functions).length + published.length);
  const source: FieldSource = {
    listings: layout.stretches.map(({ listing }) => listing),
    days: exchange.days,
    market: marketReturns(exchange),
    hasMeanPrice: hasMeanPrice(exchange),
    fundamentals: fundamentals && publishedFor(fundamentals, table.assets),
  };
  const sector = sectorsOf(table, layout);
  const sectors = sector?.codes.map((code) => code + 1);
  const ground = new PanelGround(layout, source, sectors ?? new Int32Array(layout.assetOfRow.length), {
    threads,
    onProgress,
  });

  // The universe rests on money traded, the peers and the risk factors on the universe, and the features on them all.
  const surprises = { node: catalogue.surprise, dense: true, column: sharedArray(Float32Array, layout.dayCount) };
  const [staleness, ...estimates] = ground.columnsOf(
    nodes,
    [catalogue.staleness, ...catalogue.liquidity.values()],
    [],
    [surprises],
  );
  const trading = new Map<string, NumberColumn>(
    [...catalogue.liquidity.keys()].map((name, at) => [name, estimates[at]]),
  );
  for (const [name, column] of statusColumns(layout, new Set(table.numbers.keys()))) {
    const estimate = trading.get(name);
    trading.set(name, estimate ? column.map((value, row) => (Number.isNaN(value) ? estimate[row] : value)) : column);
  }
  const universe = withoutUndefined({ members, top, minMoney, minPrice });
  ground.eligible = applyUniverse(
    layout,
    trading,
    universe,
    { staleness, hasClose: table.numbers.has("close") },
    extent ? undefined : options.onNotice,
  );
  const wantsPeers = dependencies(
    nodes,
    wanted.map(([, node]) => node),
  ).some((node) => nodes[node].primitive === "meanOfPeers");
  ground.relations = findRelations(
    layout,
    { eligible: ground.eligible, trackOfRow: ground.trackOfRow, surprises: surprises.column, sectors, wantsPeers },
    threads,
  );
  collectShared(8 * layout.dayCount);
  const columns = ground.columnsOf(
    nodes,
    wanted.map(([, node]) => node),
    [surprises],
  );

  collectShared(8 * layout.dayCount);
  const isScaled = extent ? [] : dependOnScale(ground, layout, nodes, [...catalogue.own.values()]);
  const { dates, offsets, assets, assetOfRow } = layout;
  const panel: Panel = {
    dates,
    offsets,
    assets,
    assetOfRow,
    numbers: new Map([
      ...wanted.map(([name], at) => [name, columns[at]] as const),
      ...Object.entries(functions).map(([name, feature]) => [name, customColumn(feature, layout, source)] as const),
      ...(fundamentals ? joinPublished(layout, fundamentals, options.onNotice) : []),
      ...trading,
      ...loadingColumns(layout, ground.relations),
      ...forwardReturns(layout, exchange.days.length),
    ]),
    texts: new Map(sector ? [["sector", sector]] : []),
    joined: new Set(),
    recipe: withoutUndefined({
      every,
      minHistory,
      universe,
      formulas,
      reading: table.reading ?? {},
      sectors: table.sectorTable,
      fundamentals: fundamentals?.source,
      scaleDependent: [...catalogue.own.keys()].filter((_, at) => isScaled[at]),
      isPriceFloorSuspect: Boolean(minPrice) && source.listings.some(({ stock }) => !stock.showsQuoted),
    }),
  };
  if (!extent) report(table, panel, fields, log, options);
  else for (const notice of log.summary(formatDate(dates[0]))) options.onNotice?.(notice);
  // A gap in the prices of a year or more can leave dates with no stock.
  return offsets.some((offset, period) => offset === offsets[period + 1]) ? withoutEmptyDates(panel) : panel;
}

function withoutEmptyDates(panel: Panel): Panel {
  const { dates, offsets } = panel;
  return {
    ...panel,
    dates: dates.filter((_, at) => offsets[at] < offsets[at + 1]),
    offsets: offsets.filter((offset, at) => offset !== offsets[at + 1]),
  };
}

/**
 * Turns daily prices (from `readPrices`, or rows or columns in memory) into a panel of features, with what is needed to
 * trade it and the forward returns `ret_next` and `ret_next_late`. Only those two use prices after their row's date.
 */
export function buildFeatures(prices: Prices | TableData, options: FeatureOptions = {}): Panel {
  checkIsData(prices, "buildFeatures");
  return buildPanel(isPrices(prices) ? prices : createPrices(prices, options), options);
}
