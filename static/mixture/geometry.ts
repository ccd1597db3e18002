/** What a covariance looks like in the plot. */

import type { Point } from "../plot/painter.ts";
import type { Covariance } from "./types.ts";

/** The entries xx, xy and yy of a symmetric matrix. */
export type Symmetric = [number, number, number];

/** uᵀ Σ v. */
function between(u: number[], covariance: Covariance, v: number[]): number {
  return u.reduce((sum, weight, i) => {
    if (!weight) return sum;
    const row = typeof covariance === "number" ? covariance : covariance[i];
    return sum +
      weight * (Array.isArray(row) ? row.reduce((dot, entry, j) => dot + entry * v[j], 0) : row * v[i]);
  }, 0);
}

/** The covariance of the plotted coordinates. One column has only xx. */
export function projected(covariance: Covariance, [u, v]: number[][]): Symmetric {
  const xx = between(u, covariance, u);
  return v ? [xx, between(u, covariance, v), between(v, covariance, v)] : [xx, 0, 0];
}

/** The matrix that turns the unit circle into the 1σ ellipse, given the pixels in a unit of each axis. */
export function ellipseMap(covariance: Symmetric, xUnit: number, yUnit: number): Symmetric {
  const [xx, xy, yy] = [xUnit * xUnit, xUnit * yUnit, yUnit * yUnit].map((scale, i) => scale * covariance[i]);
  const area = Math.sqrt(Math.max(0, xx * yy - xy * xy));
  const size = Math.sqrt(xx + yy + 2 * area) || 1;
  return [(xx + area) / size, xy / size, (yy + area) / size];
}

export function ellipse([x, y]: Point, [xx, xy, yy]: Symmetric, sigmas: number): Point[] {
  const corners = Math.min(360, Math.ceil(16 + 4 * Math.sqrt(sigmas * (xx + yy))));
  return Array.from({ length: corners }, (_, corner) => {
    const angle = 2 * Math.PI * corner / corners;
    const [cos, sin] = [sigmas * Math.cos(angle), sigmas * Math.sin(angle)];
    return [x + xx * cos + xy * sin, y + xy * cos + yy * sin];
  });
}

export const bell = (offset: number, deviation: number) =>
  Math.exp(-((offset / deviation) ** 2) / 2) / deviation / Math.sqrt(2 * Math.PI);
