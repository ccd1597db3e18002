/** Draws a million points in a few milliseconds, by writing pixels. */

import type { Dots } from "./painter.ts";

/** For each alpha that a pixel may have, its alpha (in the top byte) under one more dot. */
function overlayTable(opacity: number): Int32Array {
  return Int32Array.from({ length: 256 }, (_, alpha) => Math.ceil(alpha + (255 - alpha) * opacity) << 24);
}

/** The pixels that a dot covers, as offsets from its centre, with an overlay table for each. */
function stamp(radius: number, opacity: number, width: number) {
  const reach = Math.max(0, Math.ceil(radius - 0.7));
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

/** The dots on a clear image of their view, at `ratio` image pixels to a pixel. Pass `reuse` to save memory. */
export function rasterise(dots: Dots, ratio: number, reuse?: ImageData): ImageData {
  const { x, y, view } = dots;
  const width = Math.max(1, Math.round(view.width * ratio));
  const height = Math.max(1, Math.round(view.height * ratio));
  const image = reuse?.width === width && reuse.height === height ? reuse : new ImageData(width, height);
  const pixels = new Int32Array(image.data.buffer).fill(0);
  const { reach, offsets, tables } = stamp(dots.radius * ratio, dots.opacity, width);
  const [left, right] = view.x.domain();
  const [bottom, top] = view.y.domain();
  const xScale = width / (right - left);
  const yScale = height / (top - bottom);
  const colours = typeof dots.colours === "number" ? Uint32Array.of(dots.colours) : dots.colours;
  const rowMask = typeof dots.colours === "number" ? 0 : -1;
  const [lastAcross, lastDown, marks] = [width - reach, height - reach, offsets.length];

  for (let row = 0; row < x.length; row++) {
    const across = (x[row] - left) * xScale;
    const down = (top - y[row]) * yScale;
    if (!(across >= reach && across < lastAcross && down >= reach && down < lastDown)) continue;
    const centre = (down | 0) * width + (across | 0);
    const colour = colours[row & rowMask];
    if (marks === 1) {
      pixels[centre] = colour | tables[pixels[centre] >>> 24];
      continue;
    }
    for (let mark = 0; mark < marks; mark++) {
      const at = centre + offsets[mark];
      pixels[at] = colour | tables[mark << 8 | pixels[at] >>> 24];
    }
  }
  return image;
}
