/** Small marks that the descent layers share. */

import type { Theme } from "../core/theme.ts";
import { line, type Painter, type Point, polygon } from "../plot/painter.ts";
import type { View } from "../plot/view.ts";
import type { Surrogate } from "./types.ts";

// A canvas drops lines whose ends are astronomically far away.
const FAR = 2e4;

export const surrogateColour = (theme: Theme, shape: Surrogate["shape"]) =>
  shape !== "bowl" ? theme.warning : theme.dark ? "#f5b45a" : "#c97a08";

/** Where a position is drawn: on the plane, or for a function of x alone on its curve. */
export function pixel(view: View, position: number[], value: number | null = null): Point {
  const [x, y] = [view.x(position[0]), view.y(position[1] ?? value ?? NaN)];
  const shrink = Math.min(1, FAR / Math.hypot(x, y));
  return [x * shrink, y * shrink];
}

/** The value under a pixel, with no more digits than a pixel can tell apart. */
export function valueAt(scale: View["x"], at: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.abs(scale.invert(1) - scale.invert(0))));
  return Number((Math.round(scale.invert(at) / unit) * unit).toPrecision(15));
}

export const onScreen = (view: View, [x, y]: Point) =>
  x >= 0 && x <= view.width && y >= 0 && y <= view.height;

export const apart = (from: Point, to: Point) => Math.hypot(to[0] - from[0], to[1] - from[1]);

export function arrow(painter: Painter, from: Point, angle: number, length: number, colour: string): void {
  const along = (distance: number, aside = 0): Point => [
    from[0] + distance * Math.cos(angle) - aside * Math.sin(angle),
    from[1] - distance * Math.sin(angle) - aside * Math.cos(angle),
  ];
  painter.path(line([from, along(length - 6)]), { stroke: colour, width: 2 });
  painter.path(polygon([along(length), along(length - 10, 4.5), along(length - 10, -4.5)]), { fill: colour });
}

/** Text beside a point, on the side asked for if that has room. */
export function label(
  painter: Painter,
  view: View,
  theme: Theme,
  text: string,
  at: Point,
  fill: string,
  side: "left" | "right" = "right",
): void {
  const room = 12 + 7 * text.length;
  const flip = side === "left" ? at[0] > room : at[0] + room > view.width;
  const y = Math.max(12, Math.min(view.height - 26, at[1]));
  const anchor = flip ? "end" : "start";
  painter.text(text, at[0] + (flip ? -12 : 12), y, { fill, anchor, halo: theme.paper, size: 12, bold: true });
}

/** A line through the iterates, with a dot on each that has room for one. */
export function trail(painter: Painter, points: Point[], colour: string, width: number, opacity = 1): void {
  painter.path(line(points), { stroke: colour, width, opacity });
  let last: Point | undefined;
  for (const point of points) {
    if (last && apart(last, point) < 2.5 * width) continue;
    painter.circle(...point, width + 1, { fill: colour, opacity });
    last = point;
  }
}
