/** What the page needs to know of a method to draw its runs. */

import type { ComponentType } from "preact";
import type { Explanation, Note, Phase, State } from "../core/types.ts";
import type { Interaction } from "../plot/gestures.ts";
import type { Home } from "../plot/view.ts";
import type { Layer } from "./scene.ts";
import type { Session } from "./session.ts";

/** Everything needed to draw one step. A method adds to it what its `load` fetches. */
export interface Frame {
  method: Method;
  state: State;
  /** The step before. */
  before: State | null;
  /** The steps since the last start, oldest first, ending with `state`. */
  path: State[];
  /** The kind of the last start, as the history names it. Only the frame on show has it. */
  start?: string | null;
}

/** A component that shows a run. */
export type Part<Props = unknown> = ComponentType<{ session: Session } & Props>;

/** HTML over the plot. `quiet` asks it to leave out notes and banners. */
export type OverlayPart = Part<{ quiet?: boolean }>;

export interface CardLine {
  phase: Phase;
  /** A word or two, which the step button shows when this line is next. */
  action: string;
  text: string;
  /** TeX. */
  formula: string;
}

export interface Cure {
  label: string;
  run(): unknown;
}

export interface Method<F extends Frame = Frame> {
  /** The objective's letter. */
  symbol: string;
  layers: Layer<F>[];
  /** The page that shows its runs. */
  Page: Part;
  card(state: State): CardLine[];
  /** What just happened, in this run's numbers. */
  sentence(frame: F): string;
  /** The part of the plane to show at first. */
  home(frame: F): Home;
  /** What the objective measures, said where its chart is still empty. */
  objective?: string;
  /** Another form of the objective, to show beside it. */
  total?(state: State): { label: string; value: number | null };
  /** The places, in the plot's coordinates, that must come into view after a new start. */
  focus?(frame: F): number[][];
  /** How many earlier steps `frame.path` should hold at most. */
  memory(state: State): number;
  /** `shown` is the frame on show, to reuse what has not changed; `follows` says that it is the step before. */
  load(state: State, session: Session, shown: Frame | null, follows: boolean): Promise<Omit<F, keyof Frame>>;
  /** Changes when the meaning of the axes does, so that the window is fitted afresh. */
  plane?(frame: F): string;
  /** Why the next step cannot be taken, as an instruction. */
  obstacle?(state: State): string | null;
  /** The values of `start` that `init` takes, with their titles; the first is the page's default. */
  starts?: Record<string, string>;
  /** The lists that `init` takes beside centroids, for the Type dialog. */
  startFields?: { name: string; title: string; hint: string; placeholder: string }[];
  /** Whether a converged run can `escape`. */
  escapes?: boolean;
  /** What its surrogate holds fixed; by default the labels. */
  frozen?(state: State): string;
  /** Another way to take its half-steps, to compare with: the titles of both, and the settings that lead there. */
  otherRule?(state: State): { own: string; other: string; settings: object };
  /** Settings with which a sweep chooses more than k. */
  widerSweep?: { label: string; settings: object };
  /** In a few words, what a sweep chose besides k. */
  chosen?(settings: Record<string, unknown>): string | null;
  /** History fields to chart beside J. */
  series?: { field: string; label: string }[];
  interaction?(session: Session): Interaction;
  cure?(note: Note, session: Session): Cure | null;
  Overlay?: OverlayPart;
  Settings?: Part;
  /** Settings that stay folded until wanted. */
  Advanced?: Part;
  /** A hovered point's assignment, worked out. */
  Details?: Part<{ explanation: Explanation }>;
}
