import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, suggest } from "../errors.ts";
import type { Strategy } from "../study/strategy.ts";
import { checksum, damaged, MANIFEST_FILE, readManifest } from "./manifest.ts";

/** One strategy of a saved study: the named one, or else the study's best. It scores exactly as it did when saved. */
export async function loadStrategy(folder: string, model?: string): Promise<Strategy> {
  const manifest = await readManifest(folder);
  if (!manifest) {
    throw new InputError(
      `${folder} is not a study's folder: it has no ${MANIFEST_FILE}. Give the folder that "rankfolio study --out" wrote.`,
    );
  }
  const names = manifest.strategies.map(({ name }) => name);
  const wanted = model ?? manifest.best ?? names[0];
  const entry = manifest.strategies[names.indexOf(wanted)];
  if (!entry) {
    throw new InputError(`--model: the study in ${folder} has no strategy "${wanted}". ${suggest(wanted, names)}`);
  }
  const path = join(folder, entry.file);
  const text = await readFile(path, "utf8").catch(() => "");
  if (checksum(text) !== entry.sha256) throw damaged(path);
  return (JSON.parse(text) as { strategy: Strategy }).strategy;
}
