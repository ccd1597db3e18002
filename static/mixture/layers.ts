/** The components: ellipses in a plane, or bell curves over one column. */

import { range } from "d3-array";
import type { Cloud } from "../clustering/cloud.ts";
import type { ClusterLayer, ClusterScene } from "../clustering/frame.ts";
import { densityToPixel } from "../clustering/histogram.ts";
import { centroidsNow, glides, toPixel } from "../clustering/layers.ts";
import { percent } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import type { State } from "../core/types.ts";
import { cells } from "../kmeans/layers.ts";
import { line, type Painter, type Point, polygon } from "../plot/painter.ts";
import { lerp } from "../run/scene.ts";
import { bell, ellipse, ellipseMap, projected, type Symmetric } from "./geometry.ts";
import { previewOf } from "./preview.ts";
import { asMixture, switchesOn } from "./types.ts";

/** Past this many components, fills and labels would hide the points. */
const MOST_DRESSED = 20;
/** So many points make a solid patch of colour, on which a line of that colour is lost. */
const CROWD = 20_000;

/** A component in pixels, as far along its glide as the scene is. */
interface Shape {
  index: number;
  colour: string;
  weight: number;
  centre: Point;
  map: Symmetric;
}

const projections = new WeakMap<State, { cloud: Cloud; covariances: Symmetric[] }>();

function projectedCovariances(state: State, cloud: Cloud): Symmetric[] {
  if (projections.get(state)?.cloud !== cloud) {
    const covariances = asMixture(state).covariances!.map((each) => projected(each, cloud.projection.basis));
    projections.set(state, { cloud, covariances });
  }
  return projections.get(state)!.covariances;
}

function pixelsPerUnit(scale: ClusterScene["view"]["x"]): number {
  const [[from, to], [start, end]] = [scale.domain(), scale.range()];
  return (end - start) / (to - from);
}

function shapesOf(scene: ClusterScene): Shape[] {
  const { frame, view } = scene;
  const to = asMixture(frame.state);
  const means = centroidsNow(scene);
  if (!to.weights || means.length !== to.weights.length) return [];
  const from = glides(frame) ? asMixture(frame.before!) : to;
  const glide = from === to ? 1 : scene.glide;
  const held = scene.live ? previewOf(scene.session).variance.value : null;
  const swell = held && to.variance ? Math.sqrt(held / to.variance) : 1;
  const [before, after] = [from, to].map((state) =>
    projectedCovariances(state, frame.cloud).map((covariance) =>
      ellipseMap(covariance, swell * pixelsPerUnit(view.x), swell * pixelsPerUnit(view.y))
    )
  );
  return means.map((mean, index) => ({
    index,
    colour: clusterColour(index),
    weight: lerp(from.weights![index], to.weights![index], glide),
    centre: toPixel(scene, mean),
    map: after[index].map((entry, i) => lerp(before[index][i], entry, glide)) as Symmetric,
  })).filter(({ map }) => map.every(Number.isFinite));
}

function drawEllipses(painter: Painter, { theme, frame }: ClusterScene, shapes: Shape[]): void {
  const dressed = shapes.length <= MOST_DRESSED;
  const crowded = frame.state.rows > CROWD;
  for (const { colour, centre, map, weight } of shapes) {
    const stroke = crowded ? theme.ink : colour;
    const [inner, outer] = [1, 2].map((sigmas) => polygon(ellipse(centre, map, sigmas)));
    const opacity = weight ? 1 : 0.35;
    if (dressed && weight && !crowded) {
      painter.path(inner, { fill: colour, opacity: 0.1 });
      painter.path(outer, { stroke: theme.paper, width: 3, opacity: 0.6 });
      painter.path(inner, { stroke: theme.paper, width: 4.5, opacity: 0.8 });
    }
    painter.path(outer, { stroke, width: crowded ? 1 : 1.25, dash: dressed ? [5, 4] : [], opacity });
    painter.path(inner, { stroke, width: dressed && !crowded ? 2.25 : 1.5, opacity });
  }
}

/** The height in pixels of a component's weighted density, at a pixel across the plot. */
function heights(scene: ClusterScene) {
  const unit = pixelsPerUnit(scene.view.x);
  const density = ({ weight, centre, map }: Shape, x: number) => weight * unit * bell(x - centre[0], map[0]);
  return (shapes: Shape[], x: number) =>
    Math.max(-10, densityToPixel(scene, shapes.reduce((sum, shape) => sum + density(shape, x), 0)));
}

function drawCurves(painter: Painter, scene: ClusterScene, shapes: Shape[]): void {
  const { view, theme } = scene;
  const [height, floor] = [heights(scene), densityToPixel(scene, 0)];
  const across = ({ centre, map }: Shape) => range(-40, 41).map((tenths) => centre[0] + map[0] * tenths / 10);
  const grid = range(0, view.width + 3, 3);
  const within = (xs: number[]) => xs.filter((x) => x >= -3 && x <= view.width + 3).sort((a, b) => a - b);
  const all = within([...grid, ...shapes.length <= MOST_DRESSED ? shapes.flatMap(across) : []]);
  painter.path(line(all.map((x) => [x, height(shapes, x)])), {
    stroke: theme.ink,
    width: 1.25,
    dash: [4, 4],
  });
  for (const shape of shapes) {
    const own = across(shape);
    const xs = within([...own, ...grid.filter((x) => x > own[0] && x < own.at(-1)!)]);
    const curve = xs.map((x): Point => [x, height([shape], x)]);
    painter.path(polygon([[xs[0], floor], ...curve, [xs.at(-1)!, floor]]), {
      fill: shape.colour,
      opacity: 0.16,
    });
    painter.path(line(curve), { stroke: shape.colour, width: 2.25 });
  }
}

export const components: ClusterLayer = {
  sheet: "front",
  title: "Components at 1σ and 2σ",
  draw(painter, scene) {
    const shapes = shapesOf(scene);
    if (shapes.length) {
      (scene.frame.cloud.dimensions === 1 ? drawCurves : drawEllipses)(painter, scene, shapes);
    }
  },
};

/** Each weight in a pill under its mean. */
export const weights: ClusterLayer = {
  sheet: "front",
  title: "Weights",
  draw(painter, scene) {
    const { paper, ink } = scene.theme;
    const shapes = shapesOf(scene);
    for (const { centre: [x, y], weight, colour } of shapes.length <= MOST_DRESSED ? shapes : []) {
      const text = percent(weight, weight && weight < 0.01 ? 1 : 0);
      const pill = line([[x - 3 * text.length, y + 24], [x + 3 * text.length, y + 24]]);
      painter.path(pill, { stroke: colour, width: 18 });
      painter.path(pill, { stroke: paper, width: 16 });
      painter.text(text, x, y + 24.5, { fill: ink, bold: true, anchor: "middle" });
    }
  },
};

export const collapses: ClusterLayer = {
  sheet: "front",
  draw(painter, scene) {
    const { warning, paper } = scene.theme;
    const { collapsed } = asMixture(scene.frame.state);
    if (!collapsed?.length) return;
    for (const { index, centre: [x, y], weight } of shapesOf(scene)) {
      if (!collapsed.includes(index)) continue;
      const text = weight * scene.frame.state.clustered_rows < 0.5 ? "no points" : "collapsed";
      painter.circle(x, y, 16, { stroke: warning, width: 2.5 });
      painter.text(text, x, y - 27, { fill: warning, halo: paper, size: 12, bold: true, anchor: "middle" });
    }
  },
};

/** With all three switches on, the picture turns into that of k-means too. */
export const cellsOfKMeans: ClusterLayer = {
  ...cells,
  when: (frame) => switchesOn(asMixture(frame.state).settings) === 3 && cells.when!(frame),
};
