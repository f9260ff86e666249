import { fixed } from "../../format.ts";
import { percentTick } from "../charts/figure.ts";
import { categoryChart, modelChart } from "../charts/models.ts";
import type { Lineup } from "../lineup.ts";
import type { Content } from "../markup.ts";

const MOST_SECTORS = 10;
/** Sector-neutral weights miss zero by a little, which is no bet. */
const LEAST_BET = 0.001;

function sectorChart({ leaders }: Lineup): Content {
  const sectors = leaders[0].figures.sectorExposure.map(({ sector }, index) => {
    const values = leaders.map(({ figures }) => figures.sectorExposure[index].weight);
    return { label: sector, values, size: Math.max(...values.map(Math.abs)) };
  });
  if (sectors.length === 0) return null;
  const cut = sectors.length > MOST_SECTORS ? ` These are the ${MOST_SECTORS} largest bets of ${sectors.length}.` : "";
  const largest = sectors.toSorted((one, other) => other.size - one.size).slice(0, MOST_SECTORS);
  return categoryChart({
    title: "Exposure to sectors",
    reading: `A dot away from zero is a standing bet on that sector.${cut}`,
    entrants: leaders,
    whyEmpty: `None to show: the mean net weight is under ${percentTick(LEAST_BET)} in every sector.`,
    categories: largest[0].size < LEAST_BET ? [] : largest,
    x: { label: "Mean net weight", tickFormat: percentTick },
  });
}

/** What else each portfolio bets on. */
export function exposureCharts(lineup: Lineup): Content {
  return [
    modelChart({
      title: "Exposure to the market",
      reading: "At zero, the portfolio does not move with the market; at 1, it moves as much as the market does.",
      entrants: lineup.charted,
      measures: [
        ["predicted from the stocks' betas", ({ beta }) => beta],
        ["realised", ({ realisedBeta }) => realisedBeta],
      ],
      format: fixed,
      x: { label: "Beta" },
    }),
    modelChart({
      title: "Exposure to volatility",
      reading: "Right of zero is long wild stocks and short calm ones. The volatility reference makes only that bet.",
      entrants: lineup.charted,
      measures: [["exposure", ({ volatilityExposure }) => volatilityExposure]],
      format: fixed,
      x: { label: "Weight times volatility rank" },
    }),
    sectorChart(lineup),
  ];
}
