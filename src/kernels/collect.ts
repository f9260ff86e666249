import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { dismissHelpers } from "./parallel-helpers.ts";

/** A collection takes longer than less memory than this is worth. */
export const WORTH_COLLECTING = 2 ** 28;

/** Frees shared arrays that are no longer used, if they may come to many `bytes`. The collector does not feel their weight. */
export function collectShared(bytes: number): void {
  if (bytes < WORTH_COLLECTING) return;
  dismissHelpers();
  setFlagsFromString("--expose-gc");
  (runInNewContext("gc") as () => void)();
}
