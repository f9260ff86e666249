// Profit that nobody could have earned.
import { randomNormal } from "d3-random";
import { describe, expect, test } from "vitest";
import {
  buildFeatures,
  formatPicks,
  formatResults,
  pick,
  readHistory,
  saveStudy,
  study,
  syntheticPrices,
  toRows,
} from "../../src/index.ts";
import { mean } from "../../src/numeric/moments.ts";
import { randomStream } from "../../src/numeric/random.ts";
import { addMonths, dayOf, formatDate } from "../../src/table/days.ts";
import { dateAt, rowsOf, scratchFolder } from "../support.ts";

const ridge = { models: ["ridge"], threads: 1 };
const normalOf = (name) => randomNormal.source(randomStream(name))();
const codes = ({ findings }) => findings.map(({ code, subject }) => `${code} ${subject}`);

describe("prices", () => {
  const judged = async (mirage, formula, options = {}) =>
    (
      await study(syntheticPrices({ stocks: 90, days: 900, mirage }), {
        models: [],
        scores: ["own"],
        formulas: { own: formula },
        portfolio: "decile",
        ...options,
      })
    ).results;
  const steps = ({ models }) => Object.fromEntries(models.own.bridge.map(({ step, sharpe }) => [step, sharpe]));

  test("that merely collect dividends are no evidence against an index that leaves them out", async () => {
    const against = async (signal, yearlyDividend) => {
      const prices = syntheticPrices({ stocks: 90, days: 1500, signal });
      const moves = new Map();
      const close = prices.numbers.get("close");
      prices.days.forEach((day, row) => {
        if (!moves.has(day)) moves.set(day, []);
        if (day > prices.days[row - 1] && !prices.offsets.includes(row)) {
          moves.get(day).push(close[row] / close[row - 1] - 1);
        }
      });
      let level = 100;
      const benchmark = [...moves]
        .sort(([one], [other]) => one - other)
        .map(([day, own]) => ({
          date: formatDate(day),
          close: (level *= 1 + (mean(own) || 0) - yearlyDividend / 261),
        }));
      return (await study(prices, { ...ridge, benchmark, longOnly: true, targetRisk: 0.01, refitMonths: 0 })).results;
    };
    const priceIndex = await against(0, 0.04);
    expect(priceIndex.verdict.pValue).toBeLessThan(0.01);
    expect(priceIndex.verdict.outcome).toBe("no-evidence");
    expect(priceIndex.findings.find(({ code }) => code === "index-gap").message).toMatch(
      /beat it by (3\.[5-9]|4\.[0-5])% a year/,
    );
    const honest = await against(5, 0);
    expect([honest.verdict.outcome, codes(honest).includes("index-gap panel")]).toEqual(["evidence", false]);
  });

  test("of survivors are in doubt, even once filtered by liquidity", async () => {
    for (const options of [{}, { top: 60 }]) {
      const { verdict } = await judged("survivors", "-Log(Mean($amount, 63))", options);
      expect(verdict).toMatchObject({ evidence: false, doubts: ["survivorship"] });
    }
  });

  test("at their limits cannot be traded", async () => {
    const results = await judged("limits", "Sign($return) * $locked + $return / 100", {
      every: "day",
      count: 1,
      costBp: 0,
      accept: ["too-good"],
    });
    expect(steps(results).naive).toBeGreaterThan(4);
    expect(steps(results).lockedDays).toBeLessThan(steps(results).delay - 1);
    expect(results.verdict.evidence).toBe(false);
  });

  test("that are stale stay out when their money rises just past the usual floor", () => {
    const prices = syntheticPrices({ mirage: "stale", stocks: 30, days: 300 });
    // This brings the stale stocks to about a fifteenth of the others' money.
    const volume = prices.numbers.get("volume").map((shares) => (shares < 5e4 ? 20 * shares : shares));
    const staleRows = (options) =>
      toRows(buildFeatures({ ...prices, numbers: new Map([...prices.numbers, ["volume", volume]]) }, options)).filter(
        (row) => row.trading_eligible && row.vol_63d < 0.005,
      ).length;
    expect(staleRows({ minMoney: 1e6 })).toBeGreaterThan(100);
    expect(staleRows({})).toBeLessThan(staleRows({ minMoney: 1e6 }) / 10);
  });

  test("that are stale are too thin for the default universe", async () => {
    const formula = "Mean($return, 5) / Std($return, 63)";
    const [usual, all] = [await judged("stale", formula), await judged("stale", formula, { minMoney: 0, costBp: 0 })];
    expect(usual.verdict.outcome).toBe("no-evidence");
    expect(steps(all).beta).toBeGreaterThan(steps(usual).beta + 2);
  });

  test("that bounce pay the spread, a day later", async () => {
    const results = await judged("bounce", "-$position");
    expect(steps(results).naive).toBeGreaterThan(4);
    expect(steps(results).delay).toBeLessThan(1.5);
    expect(results.models.own.paidCostBp).toBeGreaterThan(100);
    expect(results.models.own.sameClose.gross).toBeCloseTo(steps(results).naive, 1);
    expect(results.verdict.outcome).toBe("no-evidence");
  });
});

test.each([{}, { longOnly: true, count: 10 }])(
  "plain interest on an unfinanced hedge is no evidence, with %j",
  async (options) => {
    const normal = normalOf("interest");
    const market = Array.from({ length: 600 }, () => 0.005 + 0.04 * normal());
    const rows = rowsOf(
      600,
      50,
      (period, stock) => ({
        low_beta: -stock,
        ret_next: 0.05 / 12 + (0.3 + stock / 35) * market[period] + 0.02 * normal(),
      }),
      30.4375,
    );
    const run = async (more) =>
      (
        await study(rows, {
          models: [],
          scores: ["low_beta"],
          portfolio: "decile",
          costBp: 0,
          accept: ["survivorship"],
          ...options,
          ...more,
        })
      ).results;
    const [unfinanced, financed] = [await run({}), await run({ riskFree: 0.05 })];
    expect(unfinanced.models.low_beta.neweyWestT).toBeGreaterThan(3);
    expect(Math.abs(financed.models.low_beta.neweyWestT)).toBeLessThan(2);
    expect([unfinanced.verdict.evidence, financed.verdict.evidence]).toEqual([false, false]);
  },
);

/** Pure noise among stocks that leave, with a column `peek` that holds the return wherever `leaks` says. */
function peeking(leaks, more = (_period, _stock) => ({})) {
  const normal = normalOf("peek");
  return rowsOf(200, 80, (period, stock) => {
    const shock = normal();
    const peek = leaks(period, stock) ? shock + normal() / 2 : normal();
    return period < 60 + 20 * stock && { peek, x: normal(), ret_next: shock / 30, ...more(period, stock) };
  });
}

describe("a leak", () => {
  test.each([
    ["on some dates", (period) => period % 5 === 0],
    ["on some stocks", (_, stock) => stock % 6 === 0],
  ])("%s is left out of every fit", async (_, leaks) => {
    const { results } = await study(peeking(leaks), ridge);
    expect(codes(results)).toContain("leak peek");
    expect(results.verdict).toMatchObject({ evidence: false, doubts: [] });
  });

  test("that a tested fit used leaves the profit unproven, in every place, until it is accepted", async () => {
    const [rows, notices] = [peeking((period) => period > 94), []];
    const options = { ...ridge, refitMonths: 0, portfolio: "decile" };
    const { results, strategies } = await study(rows, { ...options, onNotice: (notice) => notices.push(notice) });
    expect(results.verdict).toMatchObject({
      outcome: "unproven",
      evidence: false,
      doubts: expect.arrayContaining(["leak"]),
    });
    expect(notices.join()).toContain("every tested fit used it");
    for (const text of [formatResults(results), formatPicks(pick(strategies.get("ridge"), rows))]) {
      expect(text).toMatch(/^Verdict: Unproven/);
    }
    expect((await study(rows, { ...options, accept: ["leak", "too-good"] })).results.verdict.evidence).toBe(true);
  });

  test("in outside scores is too good, and a minus sign turns them round", async () => {
    const { verdict, models } = (
      await study(
        peeking(() => true),
        { models: [], scores: ["peek", "-peek"] },
      )
    ).results;
    expect(verdict).toMatchObject({ best: "peek", outcome: "unproven", doubts: ["too-good"] });
    expect(models["-peek"].ic).toBeCloseTo(-models.peek.ic, 12);
  });
});

test("values that change as quarters end, before anyone knew them, are a doubt; published ones are not", async () => {
  const quarterOf = (period, lag) => Math.floor((dayOf(dateAt(period)) - lag - dayOf("2019-10-01") + 0.5) / 91.31);
  const news = (quarter, stock) => normalOf(`news ${quarter} ${stock}`)();
  const table = Array.from({ length: 18 }, (_, quarter) =>
    Array.from({ length: 80 }, (_value, stock) => news(quarter, stock)),
  );
  const findingsWith = async (lagOf) => {
    const normal = normalOf("accounts");
    const rows = rowsOf(200, 80, (period, stock) => ({
      roa: table[quarterOf(period, lagOf(stock))][stock],
      ret_next: (normal() + 0.06 * table[quarterOf(period, 0)][stock]) / 30,
    }));
    return codes((await study(rows, ridge)).results);
  };
  expect(await findingsWith(() => 0)).toContain("look-ahead roa");
  expect(await findingsWith((stock) => 20 + (stock % 30))).not.toContain("look-ahead roa");
});

describe("a panel", () => {
  const noise = peeking(() => false);
  const few = noise.slice(0, 2400);

  test("of ranks or classes is refused, and returns net of the market get no hedge", async () => {
    const ranked = few.map((row, at) => ({ ...row, ret_next: ((at * 37 + Math.floor(at / 80)) % 80) / 80 - 0.5 }));
    await expect(study(ranked, ridge)).rejects.toThrow(/does not hold returns/);
    await expect(
      study(
        few.map((row) => ({ ...row, ret_next: Math.sign(row.ret_next) / 4 + 0.5 })),
        ridge,
      ),
    ).rejects.toThrow(/does not hold returns/);
    const net = few.map((row, at) => ({
      ...row,
      ret_next:
        row.ret_next -
        few
          .slice(at - (at % 80))
          .slice(0, 80)
          .reduce((total, { ret_next }) => total + ret_next / 80, 0),
    }));
    const { sharpe } = (await study(net, ridge)).results.models.ridge;
    expect(sharpe.netBetaFree).toBeCloseTo(sharpe.net, 12);
  });

  test("with ragged month ends is monthly, and one with no common dates is refused", async () => {
    const moved = (dayOfRow) => few.map((row, at) => ({ ...row, date: formatDate(dayOfRow(Math.floor(at / 80), at)) }));
    const monthEnd = (period) => addMonths(dayOf("2010-01-31"), period);
    const [ragged, clean] = await Promise.all(
      [3, 0].map((days) =>
        study(
          moved((period, at) => monthEnd(period) - (at % 47 === 0 ? days : 0)),
          ridge,
        ),
      ),
    );
    expect(ragged.results).toEqual(clean.results);
    expect(formatResults(ragged.results)).toContain("12 a year");
    await expect(
      study(
        moved((period, at) => monthEnd(3 * period) + (at % 80)),
        ridge,
      ),
    ).rejects.toThrow(/days of its own/);
  });

  test("has its costs read in the unit of their name, and a doubtful unit is refused", async () => {
    const paid = async (name, options = {}) =>
      (
        await study(
          few.map((row) => ({ ...row, [name]: 0.25 })),
          { ...ridge, cost: name, ...options },
        )
      ).results.models.ridge.paidCostBp;
    expect([await paid("cost_pct"), await paid("cost_bp"), await paid("cost", { costUnit: "percent" })]).toEqual(
      [25, 0.25, 25].map((value) => expect.closeTo(value, 9)),
    );
    await expect(paid("cost")).rejects.toThrow(/--cost-unit/);
  });

  test("keeps an excluded sector's role, and gives none to a beta that is a rank", async () => {
    const notices = [];
    const rows = few.map((row, at) => ({ ...row, sector: `G${at % 4}`, beta: (at % 80) / 80 }));
    const { data } = (await study(rows, { ...ridge, exclude: ["sector"], onNotice: (notice) => notices.push(notice) }))
      .results;
    expect(data.roles).toEqual({ return: "ret_next", sector: "sector" });
    expect(notices.join()).toMatch(/"beta" is not taken as the beta.*sector "sector"/);
  });

  test("has one sector for Banks and BANKS", async () => {
    const rows = few.map((row, at) => ({ ...row, sector: ["Banks", "BANKS", "Oil", "oil "][at % 4] }));
    expect((await study(rows, ridge)).results.models.ridge.sectorExposure).toHaveLength(2);
  });

  test("studied again in one folder counts its distinct earlier trials", async () => {
    const folder = scratchFolder();
    const again = async (options) => {
      const finished = await study(few, { ...ridge, ...options, history: await readHistory(folder) });
      await saveStudy(finished, folder);
      return [finished.results.verdict.trials, finished.results.config.earlierTrials];
    };
    const counts = [];
    for (const options of [{}, {}, { smoothing: 2 }, { smoothing: 2, earlierTrials: 1 }, { features: ["x"] }, {}]) {
      counts.push(await again(options));
    }
    expect(counts).toEqual([
      [1, 0],
      [1, 0],
      [2, 1],
      [2, 1],
      [3, 2],
      [3, 2],
    ]);
  });
});
