/** Centroids drawn as images, where each row is a small square image. */

import type { ClusterScene } from "../clustering/frame.ts";
import { centroidsNow, toPixel } from "../clustering/layers.ts";
import { clusterColour } from "../core/theme.ts";
import type { State } from "../core/types.ts";
import { packRgb, type Painter, rectangle } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { Canvas } from "./canvas.tsx";

const [LEAST_SIDE, MOST_GLYPHS] = [5, 64];

/** The mean square of the differences between values that are `lag` columns apart. */
function roughness(rows: number[][], lag: number): number {
  let sum = 0;
  for (const row of rows) for (let at = lag; at < row.length; at++) sum += (row[at] - row[at - lag]) ** 2;
  return sum / (rows[0].length - lag);
}

/** The images' side, or 0. Unless the names say so, a pixel must resemble the one below it more than one afar. */
function sideOf({ columns, centroids }: State): number {
  const side = Math.sqrt(columns.length);
  if (!centroids || centroids.length > MOST_GLYPHS || !Number.isInteger(side) || side < LEAST_SIDE) return 0;
  const named = columns.every((name) => /^(pixel|px|\d+x\d+$)/i.test(name));
  return named || roughness(centroids, side) < 0.6 * roughness(centroids, side >> 1) ? side : 0;
}

/** Dark on white, and enlarged so that its pixels stay sharp. */
function glyph(values: number[], side: number, low: number, high: number): ImageData {
  const zoom = Math.ceil(64 / side);
  const image = new ImageData(side * zoom, side * zoom);
  new Uint32Array(image.data.buffer).forEach((_, at, pixels) => {
    const [down, across] = [at / image.width / zoom | 0, at % image.width / zoom | 0];
    const grey = Math.round(
      255 * Math.min(1, Math.max(0, (high - values[down * side + across]) / (high - low))),
    );
    pixels[at] = packRgb(grey, grey, grey) | 0xff000000;
  });
  return image;
}

/** All on one scale of greys. */
function glyphs(centroids: number[][], side: number): ImageData[] {
  const low = Math.min(...centroids.map((centroid) => Math.min(...centroid)));
  const high = Math.max(...centroids.map((centroid) => Math.max(...centroid)));
  return centroids.map((centroid) => glyph(centroid, side, low, high));
}

/** In the plot, one centroid may hide another, so they stand in a row above it too. */
export function GlyphRow({ session }: { session: Session }) {
  const state = session.frame.value?.state;
  const side = state && sideOf(state);
  if (!side) return null;
  return (
    <div class="glyph-row">
      {glyphs(state.centroids!, side).map((image, j) => (
        <span key={j} title={`Centroid ${j + 1}`} style={{ borderColor: clusterColour(j) }}>
          <Canvas label={`Centroid ${j + 1}`} image={image} />
        </span>
      ))}
    </div>
  );
}

export function drawGlyphs(painter: Painter, scene: ClusterScene): void {
  const { frame: { state }, view, theme } = scene;
  const side = sideOf(state);
  if (!side) return;
  const centroids = centroidsNow(scene);
  const images = glyphs(centroids, side);
  const size = Math.max(28, Math.min(48, Math.sqrt(view.width * view.height / centroids.length) / 4));
  centroids.forEach((centroid, j) => {
    const [left, top] = toPixel(scene, centroid).map((middle) => middle - size / 2);
    painter.path(rectangle(left, top, size, size), { stroke: clusterColour(j), width: 6 });
    painter.image(images[j], left, top, size, size);
    painter.text(`${j + 1}`, left - 3, top - 3, {
      fill: theme.ink,
      halo: theme.paper,
      bold: true,
      anchor: "end",
    });
  });
}
