import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Starts a program, which is killed when the test ends. `output` grows as it prints. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, { ...options, env: { ...process.env, ...options.env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of Object.keys(output)) {
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, output, done: once(child, "close").then(([status]) => ({ status, ...output })) };
}

/** Starts the built command in a folder. The line is split at spaces. */
export function rankfolio(cwd, line, env = {}) {
  return start(process.execPath, [MAIN, ...line.split(" ")], { cwd, env });
}
