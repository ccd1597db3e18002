/** From a grid of values to outlines in the plot's coordinates. */

import { quantileSorted } from "d3-array";
import { contours } from "d3-contour";
import type { Axes, Grid } from "./types.ts";

/** Closed rings, which are filled by the even-odd rule. */
export type Region = number[][][];

const sortedValues = (
  grid: Grid,
) => [...Float64Array.from(grid.values.flat().filter((value) => value !== null)).sort()];

/** Where the values are at least `least`. */
export function region({ x, y }: Axes, values: number[], least: number): Region {
  // d3 puts a value at the middle of its cell.
  const along = (axis: number[], at: number) =>
    axis[0] + (at - 0.5) * (axis.at(-1)! - axis[0]) / (axis.length - 1);
  return contours().size([x.length, y!.length]).contour(values, least).coordinates.flat()
    .map((ring) => ring.map(([column, row]) => [along(x, column), along(y!, row)]));
}

/**
 * The regions under each of several heights, widest first. Their areas grow as squares, so a bowl's rings are
 * evenly spaced, and a function that spans many powers of ten still shows its floor.
 */
export function bands(grid: Grid, count: number): Region[] {
  const sorted = sortedValues(grid);
  const shares = Array.from({ length: count }, (_, index) => ((count - index - 0.3) / count) ** 2);
  const heights = new Set(shares.flatMap((share) => quantileSorted(sorted, share) ?? []));
  const depths = grid.values.flat().map((value) => -(value ?? NaN));
  return [...heights].map((height) => region(grid, depths, -height));
}

/** The heights of a curve worth showing, without the tails of its poles and steep ends. */
export function valueRange(grid: Grid): [number, number] {
  const sorted = sortedValues(grid);
  const [least, low, high, most] = [0, 0.05, 0.92, 1].map((share) => quantileSorted(sorted, share) ?? 0);
  return [Math.max(least, low - (high - low) / 2), Math.min(most, high + (high - low) / 5)];
}
