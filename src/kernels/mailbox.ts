import { KERNEL_NAMES, type Kernels } from "./module.ts";

const IDLE = 0;
const POSTED = 1;
const TAKEN = 2;
const FAILED = 3;

// Cells of the signal array, then of the call array.
const STATE = 0;
const ASLEEP = 1;
const RESULT = 0;
const KERNEL = 1;
const COUNT = 2;
const VALUES = 3;

/** Calls follow each other within microseconds during a fit, far sooner than a sleeping thread wakes. */
const SPINS_BEFORE_SLEEP = 20_000;

/** One kernel call at a time, passed from a leader to a helper thread through shared memory. */
export class Mailbox {
  readonly buffer: SharedArrayBuffer;
  readonly #signals: Int32Array;
  readonly #call: Float64Array;

  constructor(buffer = new SharedArrayBuffer(256)) {
    this.buffer = buffer;
    this.#signals = new Int32Array(buffer, 0, 2);
    this.#call = new Float64Array(buffer, 8);
  }

  post(kernel: number, values: readonly number[]): void {
    this.#call[KERNEL] = kernel;
    this.#call[COUNT] = values.length;
    for (let index = 0; index < values.length; index++) this.#call[VALUES + index] = values[index];
    this.#announce(POSTED);
  }

  /** The posted call's result. A call that the helper has not taken is run here, so a late helper delays nothing. */
  collect(kernels: Kernels): number {
    this.#runIfPosted(kernels);
    this.#waitWhile(TAKEN);
    if (Atomics.load(this.#signals, STATE) === FAILED) throw new Error("A kernel failed on a helper thread.");
    return this.#call[RESULT];
  }

  /** The helper's side: runs calls until the process ends. */
  serve(kernels: Kernels): never {
    for (;;) {
      const state = Atomics.load(this.#signals, STATE);
      if (state === POSTED) this.#runIfPosted(kernels);
      else this.#waitWhile(state);
    }
  }

  #runIfPosted(kernels: Kernels): void {
    if (Atomics.compareExchange(this.#signals, STATE, POSTED, TAKEN) !== POSTED) return;
    let outcome = FAILED;
    try {
      const values: number[] = [];
      for (let index = 0; index < this.#call[COUNT]; index++) values.push(this.#call[VALUES + index]);
      this.#call[RESULT] = kernels[KERNEL_NAMES[this.#call[KERNEL]]](...values);
      outcome = IDLE;
    } finally {
      this.#announce(outcome);
    }
  }

  #announce(state: number): void {
    Atomics.store(this.#signals, STATE, state);
    if (Atomics.load(this.#signals, ASLEEP) > 0) Atomics.notify(this.#signals, STATE);
  }

  #waitWhile(state: number): void {
    for (let spins = 0; Atomics.load(this.#signals, STATE) === state; spins++) {
      if (spins < SPINS_BEFORE_SLEEP) continue;
      Atomics.add(this.#signals, ASLEEP, 1);
      Atomics.wait(this.#signals, STATE, state);
      Atomics.sub(this.#signals, ASLEEP, 1);
    }
  }
}
