import { range } from "../numeric/arrays.ts";
import { mean, sum } from "../numeric/moments.ts";

const SLICES = 12;

/**
 * The probability of backtest overfitting. The test is cut into twelve slices; for every choice of six, the trial that
 * is best on those is looked up on the other six. This is how often it falls below the median there:
 * the combinatorially symmetric cross-validation of Bailey and others, as in R's pbo package.
 */
export function overfittingProbability(trials: readonly (readonly number[])[]): number {
  if (trials.length < 2 || trials[0].length < 2 * SLICES) return NaN;
  const edge = (slice: number): number => Math.floor((slice * trials[0].length) / SLICES);
  const moments = trials.map((series) =>
    range(0, SLICES).map((slice) => {
      const values = series.slice(edge(slice), edge(slice + 1));
      return { total: sum(values), squares: sum(values.map((value) => value * value)) };
    }),
  );
  // Over the same dates, the sum divided by the root of the squares orders trials as their Sharpe ratios do.
  const merits = (choice: number): number[] =>
    moments.map((slices) => {
      let [total, squares] = [0, 0];
      for (let slice = 0; slice < SLICES; slice++) {
        total += ((choice >> slice) & 1) * slices[slice].total;
        squares += ((choice >> slice) & 1) * slices[slice].squares;
      }
      return total / Math.sqrt(squares) || 0;
    });
  const halves = range(0, 1 << SLICES).filter((choice) => choice.toString(2).replaceAll("0", "").length === SLICES / 2);
  return mean(
    halves.map((choice) => {
      const [chosen, rest] = [merits(choice), merits(~choice)];
      const winner = rest[chosen.indexOf(Math.max(...chosen))];
      return (1 + Math.sign(sum(rest.map((merit) => Math.sign(merit - winner))))) / 2;
    }),
  );
}
