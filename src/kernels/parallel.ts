import { availableParallelism } from "node:os";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { InputError } from "../errors.ts";
import { helperAt, keepingHelpers } from "./parallel-helpers.ts";

/** Work in independent items. Other threads get a copy of the input, so its large arrays should be in shared memory. */
export interface Task<Input, Result> {
  /** The built file that exports `start`, such as `risk/loadings.js`. */
  readonly file: string;
  /** Called once on each thread. */
  readonly start: (input: Input) => (item: number) => Result;
}

export interface Sharing {
  readonly threads: number;
  readonly onProgress?: (finished: number, all: number) => void;
}

export interface Assignment {
  readonly file: string;
  readonly name: string;
  readonly input: unknown;
  readonly count: number;
  readonly counters: Int32Array;
  readonly port: { postMessage(reply: unknown): void };
}

type Reply<Result> = { item: number; result: Result } | { item: number; error: Error; isRefusal: boolean };

const CLAIMED = 0;
const FINISHED = 1;

/** The items that fall to this thread. Whichever thread is free takes the next, so a late thread delays nothing. */
function* claims({ counters, count }: Pick<Assignment, "counters" | "count">): Generator<number> {
  for (let item; (item = Atomics.add(counters, CLAIMED, 1)) < count;) {
    yield item;
    Atomics.add(counters, FINISHED, 1);
    Atomics.notify(counters, FINISHED);
  }
}

/** An item's error as a reply. The items that nobody has begun are given up. */
function failure(
  { counters, count }: Pick<Assignment, "counters" | "count">,
  item: number,
  error: unknown,
): Reply<never> {
  Atomics.add(counters, FINISHED, Math.max(0, count - Atomics.exchange(counters, CLAIMED, count)));
  return { item, error: error as Error, isRefusal: error instanceof InputError };
}

/** Threads worth starting for work that would take one about this long. Each takes `start` to load and compile its code. */
export function threadsFor(seconds: number, threads = availableParallelism(), start = 0.05): number {
  return Math.max(1, Math.min(threads, Math.floor(seconds / start)));
}

/** One task, from when helpers are given it until its results are in. */
class Round<Input, Result> {
  readonly counters = new Int32Array(new SharedArrayBuffer(8));
  readonly count: number;
  readonly #ports: MessagePort[];
  readonly #replies: Reply<Result>[] = [];
  readonly #onProgress: Sharing["onProgress"];

  constructor(
    { file, start: { name } }: Task<Input, unknown>,
    input: Input,
    count: number,
    { threads, onProgress }: Sharing,
  ) {
    [this.count, this.#onProgress] = [count, onProgress];
    this.#ports = Array.from({ length: Math.min(threads, count) - 1 }, (_, helper) => {
      const { port1, port2: port } = new MessageChannel();
      const assignment: Assignment = { file, name, input, count, counters: this.counters, port };
      helperAt(helper).postMessage(assignment, [port]);
      return port1;
    });
    onProgress?.(0, count);
  }

  take(reply: Reply<Result>): void {
    this.#replies[reply.item] = reply;
    this.#onProgress?.(Atomics.load(this.counters, FINISHED), this.count);
  }

  /** Waits for the helpers' last items. */
  results(): Result[] {
    for (let finished; (finished = Atomics.load(this.counters, FINISHED)) < this.count;) {
      Atomics.wait(this.counters, FINISHED, finished);
    }
    this.#onProgress?.(this.count, this.count);
    for (const port of this.#ports) {
      for (let received; (received = receiveMessageOnPort(port));) {
        const reply = received.message as Reply<Result>;
        this.#replies[reply.item] = reply;
      }
      port.close();
    }
    return this.#replies.map((reply) => {
      if ("result" in reply) return reply.result;
      throw reply.isRefusal ? new InputError(reply.error.message) : reply.error;
    });
  }
}

/** The result of each item from 0 up to `count`, computed on this thread and others. Throws the first item's error. */
export function parallelMap<Input, Result>(
  task: Task<Input, Result>,
  input: Input,
  count: number,
  sharing: Sharing,
): Result[] {
  const round = new Round<Input, Result>(task, input, count, sharing);
  const run = task.start(input);
  for (const item of claims(round)) {
    try {
      round.take({ item, result: run(item) });
    } catch (error) {
      round.take(failure(round, item, error));
    }
  }
  return round.results();
}

/** Runs items that may have to wait, as for a file. */
export async function awaitItems<Result>(
  work: Pick<Assignment, "counters" | "count">,
  run: (item: number) => Result | Promise<Result>,
  reply: (reply: Reply<Result>) => void,
): Promise<void> {
  for (const item of claims(work)) {
    try {
      reply({ item, result: await run(item) });
    } catch (error) {
      reply(failure(work, item, error));
    }
  }
}

/** The same as `parallelMap`, for such items. */
export async function parallelAwait<Input, Result>(
  task: Task<Input, Promise<Result>>,
  input: Input,
  count: number,
  sharing: Sharing,
): Promise<Result[]> {
  const round = new Round<Input, Result>(task, input, count, sharing);
  await keepingHelpers(awaitItems(round, task.start(input), (reply) => round.take(reply)));
  return round.results();
}
