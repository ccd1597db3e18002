/** The marks that every clustering method shares. */

import { clusterColour, type Theme } from "../core/theme.ts";
import type { State } from "../core/types.ts";
import { axes, grid } from "../instrument/index.ts";
import { line, pack, type Painter, type Point } from "../plot/painter.ts";
import type { View } from "../plot/view.ts";
import { lerp } from "../run/scene.ts";
import { axisTitles, type Cloud, project } from "./cloud.ts";
import { editorOf } from "./editor.ts";
import type { Session } from "../run/session.ts";
import { clusterFrame, type ClusterLayer, type ClusterScene } from "./frame.ts";
import { histogram } from "./histogram.ts";
import { legends, pointColours } from "./slots.ts";

/** Past this many points, their numbers would clutter the plot. */
const MOST_NUMBERED = 25;

/** Where a point in the data's own units lies on the screen. */
export function toPixel({ frame, view }: ClusterScene, point: number[]): Point {
  const [x, y] = project(frame.cloud, point);
  return [view.x(x), view.y(y)];
}

export const rowPixel = ({ frame: { cloud }, view }: ClusterScene, row: number): Point => [
  view.x(cloud.x[row]),
  view.y(cloud.y[row]),
];

/** Whether this step moved the centroids from where the step before had them. */
export const glides = ({ state, before }: { state: State; before: State | null }) =>
  (state.phase === "update" || state.phase === "escape") &&
  before?.centroids?.length === state.centroids?.length;

/** The centroids in the data's own units, as far along their glide as the scene is. */
export function centroidsNow(scene: ClusterScene): number[][] {
  const { state, before } = scene.frame;
  const held = scene.live ? editorOf(scene.session).centroids.value : null;
  if (held) return held;
  if (!state.centroids || !glides(scene.frame)) return state.centroids ?? [];
  return state.centroids.map((to, j) =>
    to.map((value, i) => lerp(before!.centroids![j][i], value, scene.glide))
  );
}

/** The size and opacity of a point, which shrinks and fades as more of them are in view. */
export function dotStyle({ x, y }: Cloud, view: View): { radius: number; opacity: number } {
  const [left, right] = view.x.domain();
  const [bottom, top] = view.y.domain();
  const stride = Math.ceil(x.length / 20_000) | 1;
  let visible = 0;
  for (let row = 0; row < x.length; row += stride) {
    if (x[row] >= left && x[row] <= right && y[row] >= bottom && y[row] <= top) visible += stride;
  }
  const crowd = Math.max(visible, 1) * Math.sqrt(450_000 / (view.width * view.height));
  return {
    radius: Math.max(0.5, Math.min(5.5, 18 / crowd ** 0.27)),
    opacity: Math.max(0.3, Math.min(0.9, 1.55 - 0.22 * Math.log10(crowd))),
  };
}

function drawPoints(painter: Painter, scene: ClusterScene): void {
  const { view, theme, frame } = scene;
  const { x, y } = frame.cloud;
  const style = dotStyle(frame.cloud, view);
  const override = pointColours.items.map((colours) => colours(scene)).find(Boolean);
  painter.dots({ x, y, view, colours: override ?? frame.colours ?? pack(theme.neutral), ...style });
  for (const row of frame.switched) {
    painter.circle(...rowPixel(scene, row), style.radius + 2.5, {
      stroke: theme.ink,
      width: 1.2,
      opacity: 0.8,
    });
  }
}

function drawTrails(painter: Painter, scene: ClusterScene): void {
  const { path, state } = scene.frame;
  const now = centroidsNow(scene);
  const stops = path.slice(0, -1).filter((earlier, index) =>
    glides({ state: path[index + 1], before: earlier }) && earlier.centroids?.length === now.length
  );
  if (!state.centroids || !stops.length) return;
  now.forEach((centroid, j) => {
    const places = stops.map((stop) => toPixel(scene, stop.centroids![j]));
    const trail = line([...places, toPixel(scene, centroid)]);
    painter.path(trail, { stroke: scene.theme.paper, width: 4.5, opacity: 0.8 });
    painter.path(trail, { stroke: clusterColour(j), width: 2 });
    if (places.length * now.length > 300) return;
    for (const place of places) {
      painter.circle(...place, 2.6, { fill: scene.theme.paper, stroke: clusterColour(j), width: 1.5 });
    }
  });
}

/** Centroid `j` of `k`, with a halo and, unless there are very many, its number. */
export function drawCentroid(
  painter: Painter,
  theme: Theme,
  [x, y]: Point,
  j: number,
  k: number,
  fill = clusterColour(j),
  text = "#0b0e14",
): void {
  const radius = k <= 20 ? 10.5 : k < 100 ? 8.5 : 3.5;
  painter.circle(x, y, radius + 3.5, { fill: theme.paper, opacity: 0.85 });
  painter.circle(x, y, radius, { fill, stroke: theme.ink, width: 1.75 });
  if (radius < 8) return;
  painter.text(`${j + 1}`, x, y + 0.75, {
    fill: text,
    size: radius + 1.5,
    bold: true,
    anchor: "middle",
  });
}

function drawCentroids(painter: Painter, scene: ClusterScene): void {
  centroidsNow(scene).forEach((centroid, j, all) =>
    drawCentroid(painter, scene.theme, toPixel(scene, centroid), j, all.length)
  );
}

const pointNames: ClusterLayer = {
  sheet: "back",
  title: "Point names",
  when: ({ cloud: { names } }) =>
    names !== null && (names.column !== null || names.names.length <= MOST_NUMBERED),
  draw(painter, scene) {
    scene.frame.cloud.names!.names.forEach((name, row) => {
      const [x, y] = rowPixel(scene, row);
      if (Number.isFinite(x)) painter.text(name, x + 11, y - 12, { fill: scene.theme.muted, size: 12 });
    });
  },
};

/** The column whose names stand beside the points on show. */
export const captionColumn = (session: Session) =>
  session.hidden.value.includes(pointNames.title!)
    ? null
    : clusterFrame(session)?.cloud.names?.column ?? null;

const titles = ({ frame }: ClusterScene) => axisTitles(frame.cloud);

/** Under a method's own layers. */
export const UNDER: ClusterLayer[] = [
  grid(titles),
  histogram,
  { sheet: "points", draw: drawPoints },
  axes(titles),
];

/** Over a method's own layers. */
export const OVER: ClusterLayer[] = [
  pointNames,
  { sheet: "front", title: "Trails", draw: drawTrails },
  { sheet: "front", draw: drawCentroids },
  { sheet: "front", draw: (painter, scene) => legends.items.forEach((draw) => draw(painter, scene)) },
];
