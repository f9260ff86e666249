#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { InputError } from "../errors.ts";
import { VERSION } from "../version.ts";

// Only the command that was asked for is loaded, which keeps start-up short.
const COMMANDS: Record<string, () => Promise<(program: Command) => void>> = {
  demo: async () => (await import("./demo.ts")).addDemoCommand,
  features: async () => (await import("./features.ts")).addFeaturesCommand,
  study: async () => (await import("./study.ts")).addStudyCommand,
  pick: async () => (await import("./pick.ts")).addPickCommand,
  export: async () => (await import("./export.ts")).addExportCommand,
  synth: async () => (await import("./synth.ts")).addSynthCommand,
  worker: async () => (await import("./worker.ts")).addWorkerCommand,
};

const EXAMPLES = `
Examples:
  rankfolio demo
  rankfolio study --prices downloads/ --out my-study
  rankfolio pick my-study --prices downloads/ --capital 250000 --out orders.csv`;

/** A mistyped flag is echoed with its value, which may be a URL with a password. */
function withoutPasswords(text: string): string {
  return text.replaceAll(/(:\/\/)\S*@/g, "$1");
}

async function main(): Promise<void> {
  // Every kernel is hot, so all are optimised in the background from the start.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-wasm-lazy-compilation");
  // Compiling competes with the work for the cores, and deep inlining and peeled loops cost more than a run of seconds gets back.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
  setFlagsFromString("--no-turbo-loop-peeling");
  // A reader such as `head` may stop listening early, which is no reason to leave a study unfinished.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    });
  }
  const program = new Command("rankfolio")
    .description("Learn to rank stocks, and find out whether anything survives costs, beta and selection")
    .version(VERSION)
    .addHelpText("after", EXAMPLES)
    .configureOutput({ outputError: (text, write) => write(withoutPasswords(text)) })
    .exitOverride();
  const loaders = Object.hasOwn(COMMANDS, process.argv[2]) ? [COMMANDS[process.argv[2]]] : Object.values(COMMANDS);
  for (const load of loaders) (await load())(program);
  await program.parseAsync();
}

try {
  await main();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const expected = error instanceof InputError;
    console.error(withoutPasswords(`error: ${expected ? error.message : ((error as Error).stack ?? String(error))}`));
    process.exitCode = expected ? 2 : 1;
  }
}
