// From what an account holds to what it should trade on the last date.
import { listSome } from "../errors.ts";
import type { Market } from "../market/market.ts";
import { mapValues, masked } from "../numeric/arrays.ts";
import { countPresent, sum } from "../numeric/moments.ts";
import { during } from "../panel/links.ts";
import { numbersOf } from "../panel/panel.ts";
import { settingsFor, type Strategy } from "../study/strategy.ts";
import { valuesAt } from "../trading/backtest.ts";
import { sideSize, type TradingSettings } from "../trading/rule.ts";
import { choose, observe, snapshotAt } from "../trading/step.ts";
import { checkHoldingsKnown } from "./complete.ts";
import { driftedWeights, type Held, valueAccount } from "./holdings.ts";
import { affordableCount, DEFAULT_ORDERS, type Order, type OrderSettings, ordersFor } from "./orders.ts";
import type { Resumed } from "./resume.ts";

export interface Line {
  readonly asset: string;
  /** Its position among the last date's rows, or -1 if it has none. */
  readonly stock: number;
  readonly weight: number;
  readonly trade: number;
  readonly order?: Order;
}

/** Stated shares are believed while their value is within this share of their weight's, which it is not after a split. */
const SHARES_TOLERANCE = 0.2;

/** The weights held now, and the capital that orders are for, if there are to be orders. */
function currentWeights(
  held: Held | undefined,
  { portfolio }: Strategy,
  market: Market,
  priceOf: (asset: string) => number,
  asked: number | undefined,
): { weights: ReadonlyMap<string, number>; capital?: number; worth?: number } {
  if (held?.cash === undefined) {
    return { weights: held ? driftedWeights(held, market, portfolio) : new Map(), capital: asked };
  }
  const account = valueAccount(held, priceOf);
  // With no row of cash, a stated capital says how much there is besides the shares.
  const capital = held.cash === 0 ? (asked ?? account.capital) : Math.min(asked ?? Infinity, account.capital);
  return {
    weights: mapValues(account.weights, (weight) => (weight * account.capital) / capital),
    capital,
    worth: account.capital,
  };
}

/** The strategy's settings for an account of this size. */
function sizedFor(settings: TradingSettings, orders: OrderSettings, prices: Float64Array): TradingSettings {
  const stocks = countPresent(prices);
  const usual =
    settings.portfolio === "optimal"
      ? (settings.count ?? stocks / (settings.longOnly ? 1 : 2))
      : sideSize(stocks, settings);
  const count = affordableCount(orders, prices);
  if (!(count < usual)) return { ...settings, capital: orders.capital };
  // Limits that were set for many stocks cannot hold for few.
  const loosened = (limit: number | undefined, least: number): number | undefined => limit && Math.max(limit, least);
  return {
    ...settings,
    capital: orders.capital,
    count,
    maxPosition: loosened(settings.maxPosition, 1.5 / count),
    maxSector: loosened(settings.maxSector, 1.5 / count),
  };
}

export function rebalance(
  strategy: Strategy,
  { panel, market, scores, since }: Resumed,
  held: Held | undefined,
  { capital: asked, lot = DEFAULT_ORDERS.lot, minTrade = DEFAULT_ORDERS.minTrade }: Partial<OrderSettings>,
): { lines: Line[]; capital?: number; warnings: string[] } {
  const { offsets, dates, assets } = market;
  const last = dates.length - 1;
  const names = Array.from(during(market.assetOfRow, offsets, last), (asset) => assets[asset]);
  const stockOf = new Map(names.map((name, stock) => [name, stock]));
  const priceColumn = settingsFor(strategy, panel).roles.price;
  const prices = priceColumn
    ? new Float64Array(during(numbersOf(panel, priceColumn), offsets, last))
    : scores.map(() => NaN);
  const { weights, capital, worth } = currentWeights(
    held,
    strategy,
    market,
    (asset) => prices[stockOf.get(asset) ?? -1] ?? NaN,
    asked,
  );
  checkHoldingsKnown(weights, assets);
  const current = Float64Array.from(names, (name) => weights.get(name) ?? 0);
  const left = [...weights]
    .filter(([asset, weight]) => !stockOf.has(asset) && weight !== 0)
    .sort(([one], [other]) => (one < other ? -1 : 1));

  const orderSettings = capital === undefined ? undefined : { capital, lot, minTrade };
  const settings = orderSettings
    ? sizedFor(strategy.portfolio, orderSettings, masked(prices, during(market.eligible, offsets, last)))
    : strategy.portfolio;
  const snapshot = snapshotAt(market, last, scores, settings);
  const { weights: wanted, broken } =
    held || orderSettings
      ? choose(settings, observe(settings, since.state, snapshot), snapshot, current)
      : { weights: valuesAt(since.weights, offsets, last), broken: [] };

  const sharesOf = (name: string, implied: number): number => {
    const stated = held?.shares?.get(name) ?? NaN;
    return Math.abs(stated / implied - 1) < SHARES_TOLERANCE ? stated : lot * Math.round(implied / lot);
  };
  const shares = current.map((weight, stock) => sharesOf(names[stock], (weight * capital!) / prices[stock]));
  // What stocks that have left would fetch is not counted on, since they may no longer trade.
  const cash =
    held?.cash ||
    capital! -
      sum(shares.map((count, stock) => count * prices[stock])) -
      capital! * sum(left.map(([, weight]) => weight));
  const unchanged = wanted.map((weight, stock) =>
    weight === current[stock] ? (shares[stock] * prices[stock]) / capital! : weight,
  );
  const orders =
    orderSettings && priceColumn
      ? ordersFor(unchanged, { prices, shares, cash }, snapshot.costs, orderSettings)
      : undefined;

  const lines = names.flatMap((asset, stock): Line[] => {
    if (
      Number.isNaN(scores[stock]) &&
      wanted[stock] === 0 &&
      current[stock] === 0 &&
      !market.eligible[offsets[last] + stock]
    ) {
      return [];
    }
    const order = orders?.[stock];
    const weight = order && order.price > 0 ? (order.position * order.price) / capital! : wanted[stock];
    return [
      {
        asset,
        stock,
        weight: weight + 0,
        trade: order && order.price > 0 ? order.money / capital! : weight - current[stock],
        order,
      },
    ];
  });
  for (const [asset, weight] of left) {
    const order = {
      shares: -(held?.shares?.get(asset) ?? NaN),
      price: NaN,
      money: -weight * capital!,
      cost: NaN,
      volumeShare: NaN,
      position: 0,
    };
    lines.push({ asset, stock: -1, weight: 0, trade: 0 - weight, order: orders && order });
  }
  const stuck = names.filter((_, stock) => snapshot.halted[stock] && wanted[stock] !== 0);
  const warnings = [
    left.length > 0 &&
      `Held, but not in the panel on this date, and so sold: ${listSome(
        left.map(([asset]) => asset),
        10,
      )}.`,
    stuck.length > 0 && `Not trading on this date, and so left as they are: ${listSome(stuck, 10)}.`,
    broken.length > 0 && `These limits could not all hold, and are met as nearly as can be: ${broken.join(", ")}.`,
    settings.count !== strategy.portfolio.count &&
      `This capital holds about ${settings.count} stocks a side, fewer than were tested, so expect less profit for its risk than the study showed.`,
    held?.cash &&
      asked !== undefined &&
      asked > worth! &&
      `The account is worth ${Math.round(worth!)}, less than --capital, so orders are sized for that.`,
    orderSettings &&
      !priceColumn &&
      "The data has no prices, so there are weights but no orders. Start from --prices, or give the panel a column trading_price.",
  ];
  return { lines, capital, warnings: warnings.filter((warning) => typeof warning === "string") };
}
