import { availableParallelism } from "node:os";

/** Where a worker takes its fits from. */
export interface WorkerOptions {
  /** The server's redis:// or rediss:// URL. */
  queue: string;
  /** Fits to run at once; one a core by default. */
  threads?: number;
  onNotice?: (message: string) => void;
}

/** Runs fits for queued studies, until the returned `close` is called. */
export async function startWorker({
  queue,
  threads = availableParallelism(),
  onNotice,
}: WorkerOptions): Promise<{ close: () => Promise<void> }> {
  // The queue's libraries are slow to load, and most programs never need them.
  return (await import("./queue/worker.ts")).serveQueue(queue, threads, onNotice);
}
