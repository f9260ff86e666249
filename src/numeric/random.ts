import { createHash } from "node:crypto";
import { randomLcg } from "d3-random";

/** A 32-bit seed from any parts. They are hashed, because nearby seeds give nearby first draws. */
export function deriveSeed(...parts: readonly (number | string)[]): number {
  return createHash("sha256").update(JSON.stringify(parts)).digest().readUInt32LE();
}

/** A repeatable stream of uniform numbers in [0, 1). Streams with different parts are unrelated. */
export function randomStream(...parts: readonly (number | string)[]): () => number {
  return randomLcg(deriveSeed(...parts) / 2 ** 32);
}

/** `count` of the items, each subset equally likely, in their own order. */
export function sampleInOrder<Item>(items: readonly Item[], count: number, random: () => number): Item[] {
  let wanted = count;
  return items.filter((_, index) => random() * (items.length - index) < wanted && wanted-- > 0);
}

/** All the rows, or one at random from each of `count` equal stretches. A fixed stride could keep hitting one stock. */
export function evenSample(rows: Int32Array, count: number): Int32Array {
  if (rows.length <= count) return rows;
  const random = randomStream("even sample");
  const startOf = (stretch: number): number => Math.floor((stretch * rows.length) / count);
  return new Int32Array(count).map(
    (_, stretch) => rows[startOf(stretch) + Math.floor(random() * (startOf(stretch + 1) - startOf(stretch)))],
  );
}
