// The threads that help `parallelMap`. They stay for the next task, with their code compiled, and do not keep the process alive.
import { Worker } from "node:worker_threads";
import { builtFile } from "./module.ts";

/** Helpers hold on to their last input, so they go after this long without a task. */
const STAY_MILLISECONDS = 3000;

const helpers: Worker[] = [];
let dismissal: NodeJS.Timeout | undefined;
let keepers = 0;

export function helperAt(position: number): Worker {
  helpers[position] ??= new Worker(builtFile("kernels/parallel-thread.js"), { execArgv: [] });
  helpers[position].unref();
  clearTimeout(dismissal);
  dismissal = setTimeout(dismissHelpers, STAY_MILLISECONDS).unref();
  return helpers[position];
}

export function dismissHelpers(): void {
  if (keepers > 0) return void dismissal?.refresh();
  for (const helper of helpers.splice(0)) void helper.terminate();
}

/** No helper is dismissed until this work has ended, since one may be in the middle of its share. */
export function keepingHelpers(work: Promise<void>): Promise<void> {
  keepers++;
  return work.finally(() => keepers--);
}

/** Has helpers load a built file, while this thread makes their input. */
export function announce(file: string, threads: number): void {
  for (let helper = 0; helper < threads - 1; helper++) helperAt(helper).postMessage(file, []);
}
