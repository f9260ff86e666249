import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { vi } from "vitest";
import { start } from "../cli/command.ts";

export const SERVER = ["redis-server", "valkey-server"].find((name) => spawnSync(name, ["--version"]).status === 0);

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** A server on loopback that keeps nothing when it stops. */
export async function startServer(folder, listening, password = "") {
  const args = ["--bind", "127.0.0.1", "--save", "", "--requirepass", password, ...listening.split(" ")];
  const server = start(SERVER ?? "redis-server", args, { cwd: folder });
  await until(() => /Ready to accept/i.test(server.output.stdout));
  return server;
}
