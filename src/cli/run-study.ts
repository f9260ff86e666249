import { rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { SingleBar } from "cli-progress";
import type { Panel } from "../panel/panel.ts";
import { formatResults } from "../report/terminal/results.ts";
import { REPORT_FILE, saveStudy } from "../store/save.ts";
import type { RunOptions, StudyOptions } from "../study/options.ts";
import type { Results } from "../study/results.ts";
import { study } from "../study/study.ts";

/** A bar on standard error, which shows only in a terminal. */
function progressBar(): Required<Pick<RunOptions, "onProgress">> & { stop: () => void } {
  const bar = new SingleBar({
    format: "Fitting {bar} {value}/{total}, {duration_formatted}",
    clearOnComplete: true,
    linewrap: true,
    barsize: 30,
  });
  return {
    onProgress: (finished, all) => (finished === 0 ? bar.start(all, 0) : bar.update(finished)),
    stop: () => bar.stop(),
  };
}

/** Lets a queued study clear its jobs from the server before an interrupt ends the process. */
function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort(name));
  return controller.signal;
}

/** Runs a study, saves it and prints it. The panel is made inside the call, so that nothing here keeps it in memory. */
export async function runStudy(
  makePanel: () => Panel | Promise<Panel>,
  options: StudyOptions,
  folder: string,
): Promise<Results> {
  const resumeFolder = join(dirname(resolve(folder)), `.${basename(resolve(folder))}.resume`);
  const signal = options.queue === undefined ? undefined : abortOnInterrupt();
  const bar = progressBar();
  // The chart library is slow to load, so it loads during the last fit.
  const onProgress = (done: number, all: number): void => {
    if (done === all - 1) void import("../report/html/page.ts");
    bar.onProgress(done, all);
  };
  const finished = await Promise.resolve(makePanel())
    .then((panel) => study(panel, { ...options, resumeFolder, signal, onProgress, onNotice: console.error }))
    .finally(() => {
      bar.stop();
      if (signal?.aborted) process.kill(process.pid, signal.reason as string);
    });
  await saveStudy(finished, folder);
  await rm(resumeFolder, { recursive: true, force: true });
  console.log(`${formatResults(finished.results)}\n\nReport: ${join(folder, REPORT_FILE)}`);
  return finished.results;
}
