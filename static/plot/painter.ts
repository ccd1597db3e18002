/** The few marks that every picture is made of. Coordinates are pixels from the top left. */

import type { View } from "./view.ts";

export interface Style {
  fill?: string;
  stroke?: string;
  /** Of the stroke, which has round caps and joins; 1 by default. */
  width?: number;
  dash?: number[];
  opacity?: number;
}

export interface TextStyle {
  fill: string;
  /** 11 by default. */
  size?: number;
  bold?: boolean;
  /** "start" by default. Text is always centred vertically on its y. */
  anchor?: "start" | "middle" | "end";
  /** The colour of an outline that keeps the text legible over other marks. */
  halo?: string;
}

/** Any number of points, in the plot's own coordinates. A point with a NaN is not drawn. */
export interface Dots {
  x: Float64Array;
  y: Float64Array;
  view: View;
  /** One packed colour for each point, or one for all. */
  colours: Uint32Array | number;
  radius: number;
  opacity: number;
}

export interface Painter {
  /** `data` is SVG path data, filled by the even-odd rule. */
  path(data: string, style: Style): void;
  circle(x: number, y: number, radius: number, style: Style): void;
  text(text: string, x: number, y: number, style: TextStyle): void;
  dots(dots: Dots): void;
  /** Stretched smoothly over the rectangle. */
  image(pixels: ImageData, x: number, y: number, width: number, height: number): void;
}

export type Point = [number, number];

export const FONT = 'Inter, system-ui, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif';

/** Dots smaller than this are too many to draw one by one, and go through `rasterise`. */
export const SMALLEST_DRAWN_DOT = 2.2;

/** Path data through the points, broken wherever one is not finite. */
export function line(points: Iterable<Point | number[]>): string {
  let data = "";
  let joined = false;
  for (const [x, y] of points) {
    const finite = Number.isFinite(x + y);
    if (finite) data += `${joined ? "L" : "M"}${+x.toFixed(2)} ${+y.toFixed(2)}`;
    joined = finite;
  }
  return data;
}

export const polygon = (points: Iterable<Point | number[]>) => line(points).replace(/.$/, "$&Z");

export const rectangle = (x: number, y: number, width: number, height: number) =>
  polygon([[x, y], [x + width, y], [x + width, y + height], [x, y + height]]);

/** A colour as the three low bytes of a pixel in ImageData. */
export const packRgb = (red: number, green: number, blue: number) => red | green << 8 | blue << 16;

/** From "#rrggbb". */
export function pack(hex: string): number {
  const value = parseInt(hex.slice(1), 16);
  return packRgb(value >> 16, value >> 8 & 255, value & 255);
}

export const unpack = (colour: number) => `rgb(${colour & 255},${colour >> 8 & 255},${colour >> 16 & 255})`;
