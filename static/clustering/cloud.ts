/** A run's rows as points in a plane. */

import { type Axes, namedAxes } from "../run/session.ts";
import { api } from "../core/api.ts";
import { percent } from "../core/format.ts";
import { BY_HAND, type Projection, type Schema, type State } from "../core/types.ts";
import { type Home, padded, type Range } from "../plot/view.ts";

/** One column is plotted in a window whose y runs from 0 to 1: a strip of points under a histogram. */
export const STRIP = { middle: 0.17, spread: 0.07, baseline: 0.28, top: 0.82 };

export interface Cloud {
  /** Changes when the points do. */
  key: string;
  /** Changes when the meaning of the axes does. */
  plane: string;
  /** The plotted coordinates of each table row; NaN for a row left out. */
  x: Float64Array;
  y: Float64Array;
  projection: Projection;
  /** What a few rows are called. */
  names: Schema["RowNames"] | null;
  /** How many columns are clustered. */
  dimensions: number;
  /** Whether a place in the plot is a place in the data: one or two columns, neither logged nor made by a recipe. */
  literal: boolean;
  /** The range of the points on each axis. */
  bounds: [Range, Range];
}

const BLANK_COLUMNS = ["x", "y"];
const BLANK_HOME: Home = { x: [0, 10], y: [0, 10], equal: true };

/** log₁₀(x + shift), mirrored about x = 0. */
const logged = (x: number, shift: number) =>
  Math.log10(shift) + Math.sign(x) * Math.log10(1 + Math.abs(x) / shift);

/** Where a point or a centroid, in the data's own units, lies in the plot's coordinates. */
export function project(
  { projection: { origin, basis, shift }, dimensions }: Cloud,
  point: number[],
): [number, number] {
  const at = shift ? point.map((x, i) => shift[i] ? logged(x, shift[i]) : x) : point;
  const along = (axis: number[]) => axis.reduce((sum, weight, i) => sum + weight * (at[i] - origin[i]), 0);
  return [along(basis[0]), dimensions === 1 ? STRIP.middle : along(basis[1])];
}

function rangeOf(values: Float64Array): Range {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < values.length; row++) {
    if (values[row] < low) low = values[row];
    if (values[row] > high) high = values[row];
  }
  return [low, high];
}

/** Spreads a long strip evenly up and down, so that its points do not hide each other. */
function stripHeights(rows: number): Float64Array {
  const heights = new Float64Array(rows).fill(STRIP.middle);
  if (rows > 30) {
    for (let row = 0; row < rows; row++) heights[row] += STRIP.spread * (2 * (row * 0.618034 % 1) - 1);
  }
  return heights;
}

function ownColumns(columns: string[]): Projection {
  return {
    axes: columns.map((label) => ({ label, explained: null })),
    origin: columns.map(() => 0),
    basis: columns.map((_, axis) => columns.map((_, column) => +(axis === column))),
    shift: null,
  };
}

export async function loadCloud(state: State, axes: Axes, shown: Cloud | null): Promise<Cloud> {
  const columns = state.columns.length ? state.columns : BLANK_COLUMNS;
  const dimensions = columns.length;
  const query = dimensions <= 2 ? {} : namedAxes(axes, columns) ?? { pca: true };
  const { recipe } = state;
  const literal = dimensions <= 2 && !recipe?.unit_length &&
    !recipe?.columns?.some(({ use }) => use === "log" || use === "category");
  const plane = JSON.stringify([columns, literal, query, "pca" in query && state.settings.standardize]);
  const key = JSON.stringify([
    state.dataset,
    state.data_version,
    state.rows,
    plane,
    "pca" in query && state.scale,
  ]);
  if (shown?.key === key) return shown;

  const path = `/runs/${state.id}/projection`;
  const asked = { ...query, step: state.step };
  const [projection, bytes, names] = await Promise.all([
    literal || !state.clustered_rows ? ownColumns(columns.slice(0, 2)) : api.get<Projection>(path, asked),
    state.clustered_rows ? api.bytes(path, { ...asked, format: "binary" }) : new ArrayBuffer(0),
    state.rows && state.rows <= BY_HAND.rows
      ? api.get<Schema["RowNames"]>(`/runs/${state.id}/row-names`, { step: state.step })
      : null,
  ]);
  const rows = state.clustered_rows ? state.rows : 0;
  const x = new Float64Array(bytes, 0, rows);
  const y = dimensions === 1 ? stripHeights(rows) : new Float64Array(bytes, 8 * rows, rows);
  return { key, plane, x, y, projection, names, dimensions, literal, bounds: [rangeOf(x), rangeOf(y)] };
}

/** A window on all the points, and on any centroids that were put outside them. */
export function homeOf(cloud: Cloud, state: State): Home {
  const centroids = (state.centroids ?? []).map((centroid) => project(cloud, centroid));
  const [x, y] = cloud.bounds.map((range, axis) =>
    padded(rangeOf(Float64Array.from([...cloud.x.length ? range : [], ...centroids.map((at) => at[axis])])))
  );
  if (cloud.dimensions === 1) {
    return { x: cloud.x.length ? x : BLANK_HOME.x, y: [0, 1], equal: false, lockY: true };
  }
  if (!cloud.x.length) return BLANK_HOME;
  // Named columns may have any units; spreads of one size are the sign that they share one.
  const aspect = (x[1] - x[0]) / (y[1] - y[0]);
  const unnamed = cloud.projection.axes.every(({ label, explained }) =>
    explained != null || /^[xy]\d*$/.test(label)
  );
  const limit = unnamed ? 12 : 3;
  return { x, y, equal: aspect < limit && aspect > 1 / limit };
}

export function axisTitles({ projection }: Cloud) {
  const [x, y = null] = projection.axes.map(({ label, explained }) =>
    explained == null
      ? label
      : `${label} · ${percent(explained, explained > 0.995 || explained < 0.005 ? 2 : 0)} of the variance`
  );
  return { x, y };
}
