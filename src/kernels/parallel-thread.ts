// The entry point of a thread that helps `parallelMap`.
import { parentPort } from "node:worker_threads";
import { builtFile } from "./module.ts";
import { type Assignment, awaitItems, type Task } from "./parallel.ts";

async function help(assignment: Assignment): Promise<void> {
  const { file, name, input, port } = assignment;
  const exported = (await import(builtFile(file).href)) as Record<string, Task<unknown, unknown>["start"]>;
  await awaitItems(assignment, exported[name](input), (reply) => port.postMessage(reply));
}

parentPort!.on(
  "message",
  (message: Assignment | string) =>
    void (typeof message === "string" ? import(builtFile(message).href) : help(message)),
);
