import { Gradients } from "../../src/boosting/gradients.ts";
import { createObjective } from "../../src/boosting/objectives/table.ts";
import { startScores } from "../../src/boosting/predict.ts";
import { resolveSettings } from "../../src/boosting/settings.ts";
import { Team } from "../../src/kernels/team.ts";
import { workspace } from "../../src/kernels/workspace.ts";
import { offsetsOf } from "../../src/numeric/arrays.ts";

/** An objective's gradients and hessians at the given scores, averaged over some rounds. */
export function gradientsAt(given, { labels, scores: at, groups }, rounds = 1) {
  return workspace().scoped(() => {
    const settings = resolveSettings(given);
    const team = new Team(1, labels.length, 1);
    const { gradients, hessians } = new Gradients(labels.length, team);
    const scores = startScores(labels.length, 0);
    scores.set(at);
    const problem = {
      labels: Float64Array.from(labels),
      offsets: offsetsOf(groups),
      scores,
      gradients,
      hessians,
      team,
      settings,
    };
    const objective = createObjective(settings.objective, problem);
    const result = { gradient: labels.map(() => 0), hessian: labels.map(() => 0) };
    for (let round = 0; round < rounds; round++) {
      objective.update(round);
      labels.forEach((_, row) => {
        result.gradient[row] += gradients[row] / rounds;
        result.hessian[row] += (objective.unitHessians ? 1 : hessians[row]) / rounds;
      });
    }
    return result;
  });
}
