/** A run as an animated GIF. */

import { ease } from "../run/scene.ts";
import type { Figure } from "./figure.ts";
import { Gif } from "./gif.ts";

/** The longer side. */
export const GIF_PIXELS = 1200;

const MOST_STEPS = 80;
/** The early steps do the most, so a long run shows each of these, and glides between them. */
const OPENING_STEPS = 24;
const GLIDE_FRAMES = 6;
const MS = { glide: 50, first: 1200, opening: 700, later: 200, last: 2500 };

/** The steps to show of those from `first` to `last`: all, or the opening and then ever fewer, up to the last. */
export function chooseSteps(first: number, last: number): number[] {
  const steps = [first];
  while (steps.at(-1)! < last) {
    const gone = steps.at(-1)! - first;
    const growth = ((last - first) / gone) ** (1 / (MOST_STEPS - steps.length));
    const skips = steps.length >= OPENING_STEPS && last - first >= MOST_STEPS;
    steps.push(first + Math.max(gone + 1, skips ? Math.round(gone * growth) : 0));
  }
  return steps;
}

function restOn(index: number, count: number): number {
  if (index === count - 1) return MS.last;
  return index === 0 ? MS.first : index < OPENING_STEPS ? MS.opening : MS.later;
}

export async function animate(
  figure: Figure,
  steps: number[],
  signal: AbortSignal,
  onProgress: (done: number) => void,
): Promise<Blob> {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d", { willReadFrequently: true })!;
  const [width, height] = figure.sizeAt(GIF_PIXELS);
  const gif = new Gif(width, height);
  for (const [index, step] of steps.entries()) {
    const frame = await figure.session.frameAt(step);
    const progress = (step - steps[0]) / (steps.at(-1)! - steps[0]);
    const glides = index > 0 && index < OPENING_STEPS && frame.state.phase !== "assign";
    for (let tick = glides ? 1 : GLIDE_FRAMES; tick <= GLIDE_FRAMES; tick++) {
      // A turn of the event loop lets the page paint, and the user cancel.
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
      figure.paint(canvas, GIF_PIXELS, frame, { glide: ease(tick / GLIDE_FRAMES), progress });
      gif.add(
        context.getImageData(0, 0, width, height),
        tick < GLIDE_FRAMES ? MS.glide : restOn(index, steps.length),
      );
    }
    onProgress((index + 1) / steps.length);
  }
  return gif.finish();
}
