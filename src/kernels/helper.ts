// The entry point of a team's helper thread.
import { workerData } from "node:worker_threads";
import { Mailbox } from "./mailbox.ts";
import { instantiate } from "./module.ts";

const { module, memory, buffer } = workerData as {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  buffer: SharedArrayBuffer;
};

new Mailbox(buffer).serve(instantiate(module, memory));
