import { InputError } from "../../errors.ts";
import { groupObjective } from "./by-group.ts";
import { lambdarank, rankNdcg } from "./lambdarank.ts";
import { listfold } from "./listfold.ts";
import { listmle } from "./listmle.ts";
import { listnet } from "./listnet.ts";
import type { CustomObjective, Objective, Problem } from "./objective.ts";
import { pairwise } from "./pairwise.ts";
import { rankIc } from "./rank-ic.ts";
import { squaredError } from "./squared-error.ts";

const OBJECTIVES = {
  "squared-error": squaredError,
  lambdarank,
  ndcg: rankNdcg,
  pairwise,
  "rank-ic": rankIc,
  listnet,
  listmle,
  listfold,
};

/** The built-in losses. */
export type ObjectiveName = keyof typeof OBJECTIVES;

export const OBJECTIVE_NAMES = Object.keys(OBJECTIVES) as ObjectiveName[];

export function createObjective(objective: ObjectiveName | CustomObjective, problem: Problem): Objective {
  if (typeof objective === "string") return OBJECTIVES[objective](problem);
  return groupObjective(problem, (group) => () => {
    objective(group);
    for (let row = 0; row < group.hessians.length; row++) {
      if (group.hessians[row] < 0) {
        throw new InputError("The custom objective wrote a negative hessian. Use 0 or more.");
      }
    }
  });
}
