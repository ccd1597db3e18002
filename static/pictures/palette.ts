/** A run on a picture's pixels: its original, and its centroids as colours. */

import { signal } from "@preact/signals";
import type { ClusterScene } from "../clustering/frame.ts";
import { centroidsNow, drawCentroid, toPixel } from "../clustering/layers.ts";
import { api } from "../core/api.ts";
import type { State } from "../core/types.ts";
import { packRgb, type Painter, unpack } from "../plot/painter.ts";
import { perSession } from "../run/session.ts";
import { useDataset } from "../tables/dataset.ts";

export interface Original {
  version: State["data_version"];
  image: ImageData;
  /** Each pixel's colour, without its alpha. */
  packed: Uint32Array;
}

export const original = perSession(() => signal<Original | null>(null));

export function originalOf({ session, frame }: ClusterScene): Original | null {
  const loaded = original(session).value;
  return loaded?.version === frame.state.data_version ? loaded : null;
}

/** The run's dataset, if the run clusters the colours of all of a picture's pixels. */
export function usePicture(state: State | null) {
  const dataset = useDataset(state?.columns.join() === "red,green,blue" ? state : null);
  return dataset?.picture && dataset.rows === state?.rows ? { ...dataset, size: dataset.picture } : null;
}

export async function loadOriginal(
  state: State,
  [height, width]: number[],
  abort: AbortSignal,
): Promise<Original> {
  const png = await api.bytes(`/runs/${state.id}/picture`, { original: true, step: state.step }, abort);
  const bitmap = await createImageBitmap(new Blob([png]));
  const context = new OffscreenCanvas(width, height).getContext("2d")!;
  // A saved page holds a smaller picture.
  context.imageSmoothingEnabled = false;
  context.drawImage(bitmap, 0, 0, width, height);
  const image = context.getImageData(0, 0, width, height);
  const packed = new Uint32Array(image.data.buffer).slice();
  for (let at = 0; at < packed.length; at++) packed[at] &= 0xffffff;
  return { version: state.data_version, image, packed };
}

export function colourOf(centroid: number[]): number {
  const [red, green, blue] = Uint8ClampedArray.from(centroid);
  return packRgb(red, green, blue);
}

/** The bits that one of k labels takes, and how many times smaller that makes the picture with its palette. */
export function compression(pixels: number, k: number) {
  const bits = Math.max(1, Math.ceil(Math.log2(k)));
  return { bits, factor: 24 * pixels / (bits * pixels + 24 * k) };
}

export const brightness = ([red, green, blue]: number[]) => 0.3 * red + 0.6 * green + 0.1 * blue;

/** Each centroid in the colour that it stands for. */
export function drawSwatches(painter: Painter, scene: ClusterScene): void {
  if (!originalOf(scene)) return;
  centroidsNow(scene).forEach((centroid, j, { length: k }) => {
    const text = brightness(centroid) < 128 ? "#ffffff" : undefined;
    drawCentroid(painter, scene.theme, toPixel(scene, centroid), j, k, unpack(colourOf(centroid)), text);
  });
}
