import { Delaunay } from "d3-delaunay";
import { project } from "../clustering/cloud.ts";
import type { ClusterLayer, ClusterScene } from "../clustering/frame.ts";
import { centroidsNow, dotStyle, rowPixel, toPixel } from "../clustering/layers.ts";
import { clusterColour } from "../core/theme.ts";
import type { StateOf } from "../core/types.ts";
import { line, type Point, polygon } from "../plot/painter.ts";

const MOST_SPOKES = 600;

/** Each centroid's cell, in pixels. Nearness is judged in the clustered units, whatever the axes' scales. */
function cellsOf({ view, frame }: ClusterScene, centroids: number[][]): Point[][] {
  const [left, right] = view.x.domain();
  const [bottom, top] = view.y.domain();
  const [xUnit, yUnit] = frame.state.scale ?? [1, 1];
  const flat = frame.cloud.dimensions === 1;
  // The window becomes 1,000 wide at the origin, because Delaunay's tolerances are absolute.
  const zoom = 1000 * xUnit / (right - left);
  const height = flat ? 1000 : zoom * (top - bottom) / yUnit;
  const sites = centroids.map((centroid) => project(frame.cloud, centroid)).map((
    [x, y],
  ): Point => [zoom * (x - left) / xUnit, flat ? 500 : zoom * (y - bottom) / yUnit]);
  const voronoi = Delaunay.from(sites).voronoi([-10, -height / 100, 1010, 1.01 * height]);
  return sites.map((_, j) =>
    (voronoi.cellPolygon(j) ?? []).map((
      [x, y],
    ): Point => [x / 1000 * view.width, (1 - y / height) * view.height])
  );
}

/** The cells of the centroids that the labels came from. A projection of more columns has no true ones. */
export const cells: ClusterLayer = {
  sheet: "back",
  title: "Voronoi cells",
  when: ({ cloud }) => cloud.dimensions <= 2,
  draw(painter, scene) {
    const { state, colours } = scene.frame;
    if (!colours || !state.assigned_centroids) return;
    const shapes = cellsOf(scene, state.assigned_centroids).map(polygon);
    shapes.forEach((shape, j) =>
      painter.path(shape, { fill: clusterColour(j), opacity: scene.theme.dark ? 0.1 : 0.075 })
    );
    painter.path(shapes.join(""), { stroke: scene.theme.neutral, opacity: 0.45 });
  },
};

export const spokes: ClusterLayer = {
  sheet: "front",
  title: "Spokes",
  when: ({ state }) => state.rows <= MOST_SPOKES,
  draw(painter, scene) {
    const { labels, state } = scene.frame;
    if (!labels) return;
    const hubs = centroidsNow(scene).map((centroid) => toPixel(scene, centroid));
    const fans = hubs.map(() => "");
    labels.forEach((label, row) => {
      if (hubs[label]) fans[label] += line([hubs[label], rowPixel(scene, row)]);
    });
    const opacity = state.rows <= 60 ? 0.5 : 0.2;
    fans.forEach((fan, j) => painter.path(fan, { stroke: clusterColour(j), opacity }));
  },
};

export const batch: ClusterLayer = {
  sheet: "points",
  draw(painter, scene) {
    const { cloud, state } = scene.frame;
    const chosen = new Set((state as StateOf<"kmeans">).batch);
    if (!chosen.size || state.phase !== "update") return;
    const ring = { stroke: scene.theme.accent, width: 1.5 };
    const radius = dotStyle(cloud, scene.view).radius + 2.5;
    for (let row = 0, clustered = 0; row < cloud.x.length; row++) {
      if (Number.isNaN(cloud.x[row])) continue;
      if (chosen.has(clustered++)) painter.circle(...rowPixel(scene, row), radius, ring);
    }
  },
};
