// @ts-types="./gifenc.d.ts"
import { GIFEncoder, nearestColorIndex, quantize } from "gifenc";

const UNCHANGED = 0;
const LEAVE_IN_PLACE = 1;
/** Half of a frame's palette is its commonest colours exactly: quantising would band and tint the pale fills. */
const EXACT_COLOURS = 127;
const BLENDED_COLOURS = 128;

const channels = (pixel: number) => [pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255];

interface Patch {
  indices: Uint8Array;
  palette: number[][];
}

/** What must be drawn over `before` to get `pixels`; null if nothing. */
function patch(pixels: Int32Array, before: Int32Array): Patch | null {
  const counts = new Map<number, number>();
  for (let at = 0; at < pixels.length; at++) {
    if (pixels[at] !== before[at]) counts.set(pixels[at], (counts.get(pixels[at]) ?? 0) + 1);
  }
  if (!counts.size) return null;
  const colours = [...counts].sort((a, b) => b[1] - a[1]).map(([colour]) => colour);
  const rare = new Uint8Array(Int32Array.from(colours.slice(EXACT_COLOURS)).buffer);
  const palette = colours.slice(0, EXACT_COLOURS).map(channels);
  if (rare.length) palette.push(...quantize(rare, BLENDED_COLOURS, { format: "rgb444" }));

  const index = new Map(colours.map((colour) => [colour, 1 + nearestColorIndex(palette, channels(colour))]));
  const indices = new Uint8Array(pixels.length).fill(UNCHANGED);
  for (let at = 0; at < pixels.length; at++) {
    if (pixels[at] !== before[at]) indices[at] = index.get(pixels[at])!;
  }
  return { indices, palette: [palette[0], ...palette] };
}

/** A looping GIF of opaque images. Each frame stores only what changed, and is encoded as the next one comes. */
export class Gif {
  readonly #encoder = GIFEncoder();
  #shown: Int32Array;
  #pending: Patch & { delay: number } | null = null;
  #first = true;

  constructor(readonly width: number, readonly height: number) {
    this.#shown = new Int32Array(width * height);
  }

  /** Shows an image for `delay` milliseconds. */
  add(image: ImageData, delay: number): void {
    const pixels = new Int32Array(image.data.buffer);
    const change = patch(pixels, this.#shown);
    if (!change) return void (this.#pending!.delay += delay);
    this.#flush();
    this.#pending = { ...change, delay };
    this.#shown = pixels;
  }

  finish(): Blob {
    this.#flush();
    this.#encoder.finish();
    return new Blob([this.#encoder.bytesView()], { type: "image/gif" });
  }

  #flush(): void {
    if (!this.#pending) return;
    const { indices, palette, delay } = this.#pending;
    this.#encoder.writeFrame(indices, this.width, this.height, {
      palette,
      delay,
      transparent: !this.#first,
      transparentIndex: UNCHANGED,
      dispose: LEAVE_IN_PLACE,
    });
    this.#first = false;
  }
}
