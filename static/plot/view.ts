import { signal } from "@preact/signals";
import { type ScaleLinear, scaleLinear } from "d3-scale";

export type Range = [number, number];

/** A part of the plane to show. */
export interface Home {
  x: Range;
  y: Range;
  /** Whether a unit is as long on both axes; the window then widens to fill the plot. */
  equal: boolean;
  /** Whether panning and zooming leave y alone. */
  lockY?: boolean;
  /** Whether it takes only the left or upper half of the plot, leaving the other to a second picture. */
  halved?: boolean;
}

/** A window at a size: its scales turn the plot's coordinates into pixels. */
export interface View {
  width: number;
  height: number;
  /** The size of the plot, of which a halved window has a part. */
  whole: { width: number; height: number };
  x: ScaleLinear<number, number>;
  y: ScaleLinear<number, number>;
}

const span = ([low, high]: Range) => high - low;

function widen([low, high]: Range, length: number): Range {
  const middle = low / 2 + high / 2;
  return [middle - length / 2, middle + length / 2];
}

/** The range with a margin on both sides; a single value gets some room around it. */
export const padded = (range: Range, margin = 0.09): Range =>
  widen(range, span(range) * (1 + 2 * margin) || Math.abs(range[0]) || 2);

export function viewOf(window: Home, width: number, height: number): View {
  const whole = { width, height };
  if (window.halved) [width, height] = width > 1.1 * height ? [width / 2, height] : [width, height / 2];
  let { x, y } = window;
  if (window.equal) {
    const perPixel = Math.max(span(x) / width, span(y) / height);
    [x, y] = [widen(x, perPixel * width), widen(y, perPixel * height)];
  }
  return { width, height, whole, x: scaleLinear(x, [0, width]), y: scaleLinear(y, [height, 0]) };
}

/** The window that the user has panned and zoomed to. */
export class Viewport {
  readonly window = signal<Home>({ x: [0, 10], y: [0, 10], equal: true });
  /** The view of the plot that is on screen. */
  readonly view = signal<View | null>(null);

  fit(home: Home): void {
    this.window.value = home;
  }

  /** Scales the picture by `factor` about its top left corner, then shifts it by so many pixels. */
  transform(factor: number, right: number, down: number): void {
    const window = this.window.value;
    if (!this.view.value) return;
    const { whole } = this.view.value;
    const { width, height, ...scales } = viewOf(window, whole.width, whole.height);
    const x = [0, width].map((pixel) => scales.x.invert((pixel - right) / factor)) as Range;
    const y = [height, 0].map((pixel) => scales.y.invert((pixel - down) / factor)) as Range;
    const resolvable = (range: Range) =>
      span(range) > 1e-13 * Math.abs(range[0]) && Number.isFinite(span(range));
    if (resolvable(x) && resolvable(y)) this.window.value = { ...window, x, y: window.lockY ? window.y : y };
  }

  /** Zooms about the centre. */
  zoom(factor: number): void {
    const view = this.view.value;
    if (view) this.transform(factor, (1 - factor) * view.width / 2, (1 - factor) * view.height / 2);
  }
}
