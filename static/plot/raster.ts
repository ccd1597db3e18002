/** Draws a million points in a few milliseconds, by writing pixels. */

import type { Dots } from "./painter.ts";

/** The largest radius, in image pixels, of a dot that covers a single pixel. */
export const ONE_PIXEL = 0.7;

const BATCH = 16_384;

/** For each alpha that a pixel may have, its alpha (in the top byte) under one more dot. */
function overlayTable(opacity: number): Int32Array {
  return Int32Array.from({ length: 256 }, (_, alpha) => Math.ceil(alpha + (255 - alpha) * opacity) << 24);
}

/** The pixels that a dot covers, as offsets from its centre, with an overlay table for each. */
function stamp(radius: number, opacity: number, width: number) {
  const reach = Math.max(0, Math.ceil(radius - ONE_PIXEL - 1e-9));
  const offsets: number[] = [];
  const tables: number[] = [];
  for (let down = -reach; down <= reach; down++) {
    for (let across = -reach; across <= reach; across++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(across, down));
      if (cover < 0.2) continue;
      offsets.push(down * width + across);
      tables.push(...overlayTable(opacity * cover));
    }
  }
  return { reach, offsets: Int32Array.from(offsets), tables: Int32Array.from(tables) };
}

type Stamp = ReturnType<typeof stamp>;

/** Stamps rows `first` to `end` − 1. It is called for a batch at a time so that it is optimised early. */
function stampRows(
  pixels: Int32Array,
  image: ImageData,
  dots: Dots,
  mark: Stamp,
  first: number,
  end: number,
): void {
  const { x, y, view } = dots;
  const { width, height } = image;
  const { reach, offsets, tables } = mark;
  const [left, right] = view.x.domain();
  const [bottom, top] = view.y.domain();
  const xScale = width / (right - left);
  const yScale = height / (top - bottom);
  const colours = typeof dots.colours === "number" ? Uint32Array.of(dots.colours) : dots.colours;
  const rowMask = typeof dots.colours === "number" ? 0 : -1;
  const lastAcross = width - reach;
  const lastDown = height - reach;
  const marks = offsets.length;

  for (let row = first; row < end; row++) {
    const across = (x[row] - left) * xScale;
    const down = (top - y[row]) * yScale;
    if (!(across >= reach && across < lastAcross && down >= reach && down < lastDown)) continue;
    const centre = (down | 0) * width + (across | 0);
    const colour = colours[row & rowMask];
    if (marks === 1) {
      pixels[centre] = colour | tables[pixels[centre] >>> 24];
      continue;
    }
    for (let index = 0; index < marks; index++) {
      const at = centre + offsets[index];
      pixels[at] = colour | tables[index << 8 | pixels[at] >>> 24];
    }
  }
}

/** The dots on a clear image of their view, at `ratio` image pixels to a pixel. Pass `reuse` to save memory. */
export function rasterise(dots: Dots, ratio: number, reuse?: ImageData): ImageData {
  const width = Math.max(1, Math.round(dots.view.width * ratio));
  const height = Math.max(1, Math.round(dots.view.height * ratio));
  const image = reuse?.width === width && reuse.height === height ? reuse : new ImageData(width, height);
  const pixels = new Int32Array(image.data.buffer).fill(0);
  const mark = stamp(dots.radius * ratio, dots.opacity, width);
  for (let first = 0; first < dots.x.length; first += BATCH) {
    stampRows(pixels, image, dots, mark, first, Math.min(first + BATCH, dots.x.length));
  }
  return image;
}
