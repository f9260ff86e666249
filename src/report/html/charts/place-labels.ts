import { CHART_FONT_SIZE, textWidth } from "../text.ts";

/** In pixels. */
export interface Box {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

export interface Spot {
  readonly x: number;
  readonly y: number;
}

export interface PlacedLabel extends Spot {
  readonly text: string;
  /** From the dot to the label's edge, for a label that could not sit next to its dot. */
  readonly tether?: readonly [Spot, Spot];
}

const DOT_RADIUS = 6;
const NEAR = 10;
/** The extra pixels of distance that are worth going to avoid one mix-up. */
const CONFUSION = 30;
const DISTANCES = [8, 20, 32, 46, 62, 80];
const DIRECTIONS = [0, 180, 270, 90, 315, 45, 225, 135].map((degrees) => (degrees * Math.PI) / 180);

function around({ x, y }: Spot, halfWidth: number, halfHeight: number): Box {
  return { left: x - halfWidth, right: x + halfWidth, top: y - halfHeight, bottom: y + halfHeight };
}

function overlap(one: Box, other: Box): boolean {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

interface Candidate {
  readonly centre: Spot;
  readonly edge: Spot;
  readonly box: Box;
  readonly distance: number;
}

function candidates(dot: Spot, text: string): Candidate[] {
  const [halfWidth, halfHeight] = [textWidth(text) / 2, CHART_FONT_SIZE / 2 + 1];
  return DISTANCES.flatMap((distance) =>
    DIRECTIONS.map((direction) => {
      const [across, down] = [Math.cos(direction), Math.sin(direction)];
      const edge = { x: dot.x + distance * across, y: dot.y + distance * down };
      const centre = { x: edge.x + Math.round(across) * halfWidth, y: edge.y + Math.round(down) * halfHeight };
      return { centre, edge, box: around(centre, halfWidth, halfHeight), distance };
    }),
  );
}

/** Each dot's label at the nearest clear place in the frame. A label that fits nowhere is left out. */
export function placeLabels(dots: readonly (Spot & { readonly text: string })[], frame: Box): PlacedLabel[] {
  const taken = dots.map((dot) => around(dot, DOT_RADIUS, DOT_RADIUS));
  const isFree = ({ box }: Candidate): boolean =>
    box.left >= frame.left &&
    box.right <= frame.right &&
    box.top >= frame.top &&
    box.bottom <= frame.bottom &&
    !taken.some((other) => overlap(box, other));
  return dots.flatMap((dot, index) => {
    const others = taken.toSpliced(index, 1);
    // A label beside another dot, or whose tether crosses something, would be read as another's.
    const cost = ({ edge, box, distance }: Candidate): number => {
      const path = [0.4, 0.7, 1].map((share) =>
        around({ x: dot.x + share * (edge.x - dot.x), y: dot.y + share * (edge.y - dot.y) }, 1, 1),
      );
      const crossed = others.filter((other) => path.some((step) => overlap(step, other)));
      const near = dots.filter((other) => other !== dot && overlap(box, around(other, NEAR, NEAR)));
      return distance + CONFUSION * (crossed.length + near.length);
    };
    const [best] = candidates(dot, dot.text)
      .filter(isFree)
      .toSorted((one, other) => cost(one) - cost(other));
    if (!best) return [];
    taken.push(best.box);
    const tether = best.distance > DISTANCES[0] ? ([dot, best.edge] as const) : undefined;
    return [{ ...best.centre, text: dot.text, tether }];
  });
}
