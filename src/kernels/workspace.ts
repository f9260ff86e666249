import { InputError } from "../errors.ts";
import { instantiate, kernelModule, type Kernels } from "./module.ts";

const PAGE_BYTES = 65_536;
const MOST_PAGES = 65_536;
/** Kernels read and write whole vectors, so they may pass the end of a region by less than this. */
const SLACK_BYTES = 64;

type TypedArray = Float64Array | Float32Array | Int32Array | Int16Array | Uint8Array;

interface ArrayType<Typed> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Typed;
  readonly BYTES_PER_ELEMENT: number;
}

/**
 * One thread's kernels and their memory. Regions are handed out like a stack: `scoped` takes back all that was
 * allocated inside it. An array's address, as kernels take it, is its `byteOffset`.
 */
export class Workspace {
  readonly memory = new WebAssembly.Memory({ initial: 16, maximum: MOST_PAGES, shared: true });
  readonly kernels: Kernels = instantiate(kernelModule(), this.memory);
  #buffer = this.memory.buffer;
  /** The memory has a new buffer each time that it grows. */
  readonly #buffers = new WeakSet<object>([this.#buffer]);
  #top = PAGE_BYTES;

  /** The address of a region whose contents are undefined. */
  reserve(bytes: number): number {
    const address = this.#top;
    const top = address + Math.ceil(bytes / SLACK_BYTES + 1) * SLACK_BYTES;
    if (top > this.#buffer.byteLength) this.#growTo(top);
    this.#top = top;
    return address;
  }

  /** An array whose contents are undefined. */
  array<Typed>(type: ArrayType<Typed>, length: number): Typed {
    const address = this.reserve(length * type.BYTES_PER_ELEMENT);
    return new type(this.#buffer, address, length);
  }

  /** Several times faster than `fill`, which writes shared memory a value at a time. */
  zeros<Typed extends ArrayBufferView>(type: ArrayType<Typed>, length: number): Typed {
    const values = this.array(type, length);
    this.kernels.clear(values.byteOffset, values.byteLength);
    return values;
  }

  /** An array of another's type and length, and aligned as it is. Otherwise a copy between them would go a byte at a time. */
  like<Typed extends TypedArray>(other: Typed): Typed {
    const address = this.reserve(other.byteLength + 8) + (other.byteOffset & 7);
    return new (other.constructor as unknown as ArrayType<Typed>)(this.#buffer, address, other.length);
  }

  copy<Typed extends TypedArray>(values: Typed): Typed {
    const copy = this.like(values);
    copy.set(values);
    return copy;
  }

  /** The array itself if it lies here, and otherwise a copy that does. */
  resident<Typed extends TypedArray>(values: Typed): Typed {
    return this.#buffers.has(values.buffer) ? values : this.copy(values);
  }

  scoped<Result>(work: () => Result): Result {
    const top = this.#top;
    try {
      return work();
    } finally {
      this.#top = top;
    }
  }

  #growTo(bytes: number): void {
    const needed = Math.ceil(bytes / PAGE_BYTES);
    if (needed >= MOST_PAGES) {
      throw new InputError("This fit needs more than 4 GiB of working memory. Use fewer rows, features or leaves.");
    }
    // Untouched pages cost nothing, while each growth interrupts every thread.
    this.memory.grow(Math.min(2 * needed, MOST_PAGES - 1) - this.#buffer.byteLength / PAGE_BYTES);
    this.#buffers.add((this.#buffer = this.memory.buffer));
  }
}

let current: Workspace | undefined;

/** The calling thread's workspace. */
export function workspace(): Workspace {
  current ??= new Workspace();
  return current;
}
