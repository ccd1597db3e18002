/** The function itself: a curve, or bands of contours. */

import { mean } from "d3-array";
import { line, type Painter, type Point, polygon, rectangle } from "../plot/painter.ts";
import type { Layer, Scene } from "../run/scene.ts";
import { bands, type Region, region } from "./contours.ts";
import { live } from "./live.ts";
import { pixel } from "./marks.ts";
import { objectiveOf } from "./objective.ts";
import { type Grid, overviewOf } from "./types.ts";

const BANDS = 16;

const outlines = new WeakMap<Grid, { bands: Region[]; outside: Region }>();

/** The grid of the window on show; until it arrives, the overview's. */
function gridOf({ session, frame }: Scene): Grid {
  const seen = live(session).landscape.value;
  return seen?.question.objective === objectiveOf(frame.state) ? seen.grid! : overviewOf(frame).grid;
}

const outline = ({ view }: Scene, rings: Region) =>
  rings.map((ring) => polygon(ring.map((point) => pixel(view, point)))).join("");

function labelUndefined(painter: Painter, { theme }: Scene, at: Point): void {
  painter.text("f is not defined here", ...at, { fill: theme.muted, anchor: "middle", size: 12 });
}

function drawCurve(painter: Painter, scene: Scene, grid: Grid): void {
  const { view, theme } = scene;
  const values = grid.values[0];
  const points = grid.x.map((
    x,
    index,
  ) => [view.x(x), Math.max(-1e4, Math.min(1e4, view.y(values[index] ?? NaN)))]);
  // Do not join the two sides of a pole.
  const broken = points.flatMap((point, index) => {
    const heights = [point[1], points[index - 1]?.[1]];
    return Math.min(...heights) < 0 && Math.max(...heights) > view.height ? [[NaN, NaN], point] : [point];
  });
  painter.path(line(broken), { stroke: theme.ink, width: 2.5 });

  for (let first = values.indexOf(null); first >= 0;) {
    let last = first;
    while (values[last + 1] === null) last++;
    const [left, right] = [Math.max(0, points[first][0]), Math.min(view.width, points[last][0])];
    painter.path(rectangle(left, 0, right - left, view.height), { fill: theme.neutral, opacity: 0.14 });

    if (right - left > 140) labelUndefined(painter, scene, [(left + right) / 2, 70]);
    first = values.indexOf(null, last + 1);
  }
}

function drawContours(painter: Painter, scene: Scene, grid: Grid): void {
  const { theme, session } = scene;
  if (!outlines.has(grid)) {
    const outside = region(grid, grid.values.flat().map((value) => value === null ? 1 : 0), 0.5);
    outlines.set(grid, { bands: bands(grid, BANDS), outside });
  }
  const found = outlines.get(grid)!;
  const tinted = !live(session).basins.value;
  for (const band of found.bands) {
    const data = outline(scene, band);
    if (tinted) painter.path(data, { fill: theme.dark ? "#6f9fe0" : "#4f8fd6", opacity: 0.024 });
    painter.path(data, { stroke: theme.muted, opacity: 0.26 });
  }
  painter.path(outline(scene, found.outside), { fill: theme.neutral, opacity: 0.24 });
  const gaps = grid.values.flatMap((row, j) => row.flatMap((value, i) => value === null ? [[i, j]] : []));
  const [i, j] = [0, 1].map((axis) => Math.round(mean(gaps, (gap) => gap[axis]) ?? 0));
  if (gaps.length > grid.x.length ** 2 / 6 && grid.values[j][i] === null) {
    labelUndefined(painter, scene, pixel(scene.view, [grid.x[i], grid.y![j]]));
  }
}

export const landscape: Layer = {
  sheet: "back",
  when: (frame) => objectiveOf(frame.state) !== null,
  draw(painter, scene) {
    const grid = gridOf(scene);
    (grid.y ? drawContours : drawCurve)(painter, scene, grid);
  },
};
