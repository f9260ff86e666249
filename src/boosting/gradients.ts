import { InputError } from "../errors.ts";
import { BLOCK_ROWS, NARROW_ROWS } from "../kernels/assembly/layout.ts";
import type { Team } from "../kernels/team.ts";
import { workspace } from "../kernels/workspace.ts";
import { paddedRows } from "./binning.ts";

/** Integer units to one unit of gradient and of hessian. */
export interface Scales {
  readonly gradient: number;
  readonly hessian: number;
}

/** A round's gradients and hessians, and their packed integer form, whose sums do not depend on their order. */
export class Gradients {
  readonly gradients: Float32Array;
  readonly hessians: Float32Array;
  readonly packed: number;
  readonly #blockSizes: Float32Array;
  readonly #team: Team;

  constructor(rows: number, team: Team) {
    const space = workspace();
    const padded = paddedRows(rows);
    this.gradients = space.array(Float32Array, padded).fill(0).subarray(0, rows);
    this.hessians = space.array(Float32Array, padded).fill(0).subarray(0, rows);
    this.packed = space.reserve(8 * padded);
    this.#blockSizes = space.array(Float32Array, (2 * padded) / BLOCK_ROWS);
    this.#team = team;
  }

  pack(unitHessians: boolean): Scales {
    const scales = {
      gradient: this.#scaleOf(this.gradients),
      hessian: unitHessians ? 1 : this.#scaleOf(this.hessians),
    };
    const hessians = unitHessians ? 0 : this.hessians.byteOffset;
    this.#team.runOnRows("packGradients", this.gradients.length, () => [
      this.gradients.byteOffset,
      hessians,
      scales.gradient,
      scales.hessian,
      this.packed,
    ]);
    return scales;
  }

  /** The largest power of two at which no narrow histogram can overflow. */
  #scaleOf(values: Float32Array): number {
    const sizes = this.#blockSizes;
    this.#team.runOnRows("measureGradients", values.length, () => [values.byteOffset, sizes.byteOffset]);
    let total = 0;
    let largest = 0;
    for (let index = 0; index < sizes.length; index += 2) {
      total += sizes[index];
      largest = Math.max(largest, sizes[index + 1]);
    }
    if (!Number.isFinite(total)) {
      throw new InputError(
        "The objective gave a missing or infinite gradient. Check the labels' size, or lower the learning rate.",
      );
    }
    const bound = 1.001 * Math.min(total, NARROW_ROWS * largest);
    return 2 ** Math.min(120, Math.floor(31 - Math.log2(bound)));
  }
}
