/** The shapes that descent runs and previews have in the REST API. */

import type { Cloud } from "../clustering/cloud.ts";
import type { Schema, State, StateOf } from "../core/types.ts";
import type { Range } from "../plot/view.ts";
import { stretchOf } from "../run/history.ts";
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

export type RuleSettings = Required<Schema["RuleSettings"]> & Pick<Schema["BatchedRule"], "batch_size">;

/** Adam's step size is a length, so none carries over to or from it. */
export const switchTo = (rule: Rule, from: RuleSettings) => ({
  rule,
  step_size: (rule === "adam") === (from.rule === "adam") ? from.step_size : null,
});

/** Numbers that are not finite arrive as null. */
type Vector = (number | null)[];

export const finite = (vector: Vector): vector is number[] => !vector.includes(null);

export type Surrogate = Schema["Surrogate"];

export type Report = Schema["DescentReport"];

export type DescentState = State & Report & { settings: RuleSettings; J: number };

export type Path = Schema["DescentPath"];

export type Axes = Pick<Grid, "x" | "y">;

export type Grid = Schema["Grid"];

export type Preview = Schema["DescentPreview"];

export type End = Schema["BasinEnd"];

export type Basins = Schema["Basins"];

export type Preset = Schema["Preset"];

export type FitPreset = Schema["FitPreset"];

/** A first look at the function around the start, which says where home is. */
export type Overview = Preview & { grid: Grid };

export interface DescentFrame extends Frame {
  overview: Overview;
  /** Changes when the window must be fitted afresh. */
  plane: string;
}

export interface RegressionFrame extends DescentFrame {
  cloud: Cloud;
  /** What the data's own plot shows. */
  dataWindow: [Range, Range];
}

export const asRegression = (state: State) =>
  state.method === "regression" ? state as StateOf<"regression"> : null;

export function ruleOf({ settings }: State): RuleSettings {
  const { rule, step_size, line_search, momentum, batch_size } = settings as unknown as RuleSettings;
  return { rule, step_size, line_search, momentum, batch_size };
}

const standardised = new WeakMap<State, DescentState>();

/** Null until the run has a start. Its positions are in the plot's coordinates, standardised or not. */
export function started(state: State | null): DescentState | null {
  if (state?.J == null) return null;
  const plotted = asRegression(state)?.standardized;
  if (!plotted) return state as DescentState;
  if (!standardised.has(state)) standardised.set(state, { ...state, ...plotted } as DescentState);
  return standardised.get(state)!;
}

/** A position in the plot, as the API takes it: for a regression, the line in the data's own units. */
export function inOwnUnits(state: State, position: number[]): number[] {
  const { standardized, x_mean, x_scale } = asRegression(state) ?? {};
  return standardized ? [position[0] - position[1] * x_mean! / x_scale!, position[1] / x_scale!] : position;
}

export const overviewOf = (frame: Frame) => (frame as DescentFrame).overview;

export const isPlane = (frame: Frame) => overviewOf(frame).grid.y !== null;

/** The start, then each state that an update led to. */
export const stopsOf = ({ path, state }: Frame) =>
  stretchOf(path, state.step, "edit").flatMap((each) =>
    each.phase === "approximate" ? [] : started(each) ?? []
  );
