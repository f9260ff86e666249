export type Point = readonly [x: number, y: number];

/** About one point a pixel of a column. */
const STRETCHES = 180;

/** A long line cut down to its ends and each stretch's lowest and highest point, so no trough is lost. */
export function thin(points: readonly Point[]): readonly Point[] {
  if (points.length <= 2 * STRETCHES) return points;
  const kept = new Set([0, points.length - 1]);
  const length = Math.ceil(points.length / STRETCHES);
  for (let start = 0; start < points.length; start += length) {
    let [lowest, highest] = [start, start];
    for (let index = start; index < Math.min(start + length, points.length); index++) {
      if (points[index][1] < points[lowest][1]) lowest = index;
      if (points[index][1] > points[highest][1]) highest = index;
    }
    kept.add(lowest).add(highest);
  }
  return points.filter((_, index) => kept.has(index));
}
