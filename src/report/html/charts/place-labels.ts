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
const DISTANCES = [8, 20, 32, 46, 62, 80];
const DIRECTIONS = [0, 180, 270, 90, 315, 45, 225, 135].map((degrees) => (degrees * Math.PI) / 180);

function around({ x, y }: Spot, halfWidth: number, halfHeight: number): Box {
  return { left: x - halfWidth, right: x + halfWidth, top: y - halfHeight, bottom: y + halfHeight };
}

function overlap(one: Box, other: Box): boolean {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

/** The centre of each dot's label: the nearest place inside the frame that covers no dot and no earlier label. */
export function placeLabels(dots: readonly (Spot & { readonly text: string })[], frame: Box): PlacedLabel[] {
  const taken = dots.map((dot) => around(dot, DOT_RADIUS, DOT_RADIUS));
  const isFree = (box: Box): boolean =>
    box.left >= frame.left &&
    box.right <= frame.right &&
    box.top >= frame.top &&
    box.bottom <= frame.bottom &&
    !taken.some((other) => overlap(box, other));
  return dots.flatMap((dot) => {
    const [halfWidth, halfHeight] = [textWidth(dot.text) / 2, CHART_FONT_SIZE / 2 + 1];
    for (const distance of DISTANCES) {
      for (const direction of DIRECTIONS) {
        const [across, down] = [Math.cos(direction), Math.sin(direction)];
        const edge = { x: dot.x + distance * across, y: dot.y + distance * down };
        const centre = { x: edge.x + Math.round(across) * halfWidth, y: edge.y + Math.round(down) * halfHeight };
        const box = around(centre, halfWidth, halfHeight);
        if (!isFree(box)) continue;
        taken.push(box);
        return [{ ...centre, text: dot.text, tether: distance > DISTANCES[0] ? ([dot, edge] as const) : undefined }];
      }
    }
    return [];
  });
}
