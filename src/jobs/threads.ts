import { setImmediate as nextTurn } from "node:timers/promises";
import { Piscina } from "piscina";
import { builtFile } from "../kernels/module.ts";
import { attemptJob, hasCustomObjective, type Outcome, resultOf, runJob, type Runner } from "./job.ts";

/** Fits that run side by side may use this much memory together. */
const POOL_BYTES = 2e9;

/** Threads that each run `attemptJob`. */
export function startPool(threads: number): Piscina<Parameters<typeof attemptJob>[0], Outcome> {
  const filename = builtFile("jobs/job.js").href;
  return new Piscina({ filename, name: attemptJob.name, minThreads: threads, maxThreads: threads, execArgv: [] });
}

/** Runs whole fits side by side when there are several and memory allows, and otherwise shares each among threads. */
export function threadRunner(threads: number, work: { treeFits: number; rows: number; features: number }): Runner {
  const bytesPerFit = work.rows * (2 * work.features + 80);
  const sideBySide = Math.max(1, Math.min(threads, work.treeFits, Math.floor(POOL_BYTES / bytesPerFit)));
  const threadsPerFit = Math.floor(threads / sideBySide);
  const pool = sideBySide > 1 ? startPool(sideBySide) : undefined;
  let turn: Promise<unknown> = Promise.resolve();
  return {
    async run(dataset, job) {
      if (pool && !hasCustomObjective(job)) return resultOf(await pool.run({ dataset, job, threads: threadsPerFit }));
      // A pause between fits on this thread lets finished ones be saved and shown.
      const result = turn.then(() => nextTurn()).then(() => runJob(dataset, job, threadsPerFit));
      turn = result;
      return result;
    },
    close: async () => pool?.destroy(),
  };
}
