/** The shapes that descent runs and previews have in the REST API. */

import type { Note, State } from "../core/types.ts";
import type { Range } from "../plot/view.ts";
import type { Frame } from "../run/method.ts";

export const RULES = {
  "gradient": "Gradient descent",
  "momentum": "Momentum",
  "adam": "Adam",
  "newton": "Newton",
  "damped-newton": "Damped Newton",
};

export type Rule = keyof typeof RULES;

export const isNewton = (rule: Rule) => rule === "newton" || rule === "damped-newton";

export interface RuleSettings {
  rule: Rule;
  step_size: number | null;
  line_search: boolean;
  momentum: number;
}

/** Adam's step size is a length, so none carries over to or from it. */
export const switchTo = (rule: Rule, from: RuleSettings) => ({
  rule,
  step_size: (rule === "adam") === (from.rule === "adam") ? from.step_size : null,
});

export interface DescentSettings extends RuleSettings {
  function: string;
}

/** Numbers that are not finite arrive as null. */
type Vector = (number | null)[];

export const finite = (vector: Vector): vector is number[] => !vector.includes(null);

export interface Surrogate {
  center: number[];
  value: number;
  slope: Vector;
  curvature: Vector[];
  vertex: Vector;
  shape: "bowl" | "cap" | "saddle" | "flat";
  step_size: number | null;
  halvings: number;
}

export interface Report {
  latex: string;
  position: number[];
  gradient: Vector;
  hessian: Vector[];
  surrogate: Surrogate | null;
  stability_limit: number | null;
}

export type DescentState = State & Report & { settings: DescentSettings; J: number };

export interface Window {
  x: Range;
  y?: Range | null;
}

export interface Path {
  positions: number[][];
  J: Vector;
  iterations: number;
  status: string;
  notes: Note[];
  target: number[] | null;
}

export interface Axes {
  x: number[];
  y: number[] | null;
}

export interface Grid extends Axes {
  values: Vector[];
}

export interface Preview {
  latex: string;
  window: Window;
  start: Report | null;
  path: Path;
  rivals: Path[];
  grid: Grid | null;
}

export interface End {
  status: string;
  position: number[] | null;
  J: number | null;
  starts: number;
}

export interface Basins extends Axes {
  ends: End[];
  cells: number[][];
  iterations: number[][];
}

export interface Preset {
  name: string;
  title: string;
  description: string;
  function: string;
  position: number[];
  window: Window;
  rule: Rule;
  step_size: number | null;
}

/** A first look at the function around the start, which says where home is. */
export type Overview = Preview & { grid: Grid; key: string };

export interface DescentFrame extends Frame {
  overview: Overview;
}

export const settingsOf = (state: State) => (state as DescentState).settings as DescentSettings;

/** Null until the run has a start. */
export const started = (state: State | null) => state?.J == null ? null : state as DescentState;

export const overviewOf = (frame: Frame) => (frame as DescentFrame).overview;

export const isPlane = (frame: Frame) => overviewOf(frame).grid.y !== null;

/** The start, then each state that moved the position or was carried on from. */
export const stopsOf = (frame: Frame) =>
  frame.path.flatMap((state) => state.phase === "approximate" ? [] : started(state) ?? []);
