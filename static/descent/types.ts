/** The shapes that descent runs and previews have in the REST API. */

import type { Schema, State } from "../core/types.ts";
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

export type RuleSettings = Required<Schema["RuleSettings"]>;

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

export type Surrogate = Schema["Surrogate"];

export type Report = Schema["DescentReport"];

export type DescentState = State & Report & { settings: DescentSettings; J: number };

export type Path = Schema["DescentPath"];

export type Axes = Pick<Grid, "x" | "y">;

export type Grid = Schema["Grid"];

export type Preview = Schema["DescentPreview"];

export type End = Schema["BasinEnd"];

export type Basins = Schema["Basins"];

export type Preset = Schema["Preset"];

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
