/** What a method and a feature are, and the list of those that features.ts plugs in. */

import type { ComponentType } from "preact";
import type { Cloud } from "../clustering/cloud.ts";
import type { Interaction } from "../plot/gestures.ts";
import type { Layer, Scene } from "../plot/scene.ts";
import type { Home } from "../plot/view.ts";
import type { Session } from "./session.ts";
import type { Explanation, Note, Phase, State } from "./types.ts";

/** What a step's picture needs besides its State. Each array has one entry for each row of the table. */
export interface Rows {
  cloud: Cloud | null;
  /** −1 for a row with no cluster. */
  labels: Int16Array | null;
  /** Packed as by `pack`; null until the points have been assigned. */
  colours: Uint32Array | null;
  /** The rows that this step moved to another cluster, if they are few enough to ring. */
  switched: number[];
}

/** Everything needed to draw one step. */
export interface Frame extends Rows {
  method: Method;
  state: State;
  /** The step before. */
  before: State | null;
  /** The steps since the last start, oldest first, ending with `state`. */
  path: State[];
}

export type Slot<Props = unknown> = ComponentType<{ session: Session } & Props>;

/** HTML over the plot. `quiet` asks it to leave out notes and banners. */
export type OverlaySlot = Slot<{ quiet?: boolean }>;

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

export interface Method {
  layers: Layer[];
  /** The page that shows its runs. */
  Page: Slot;
  card(state: State): CardLine[];
  /** What just happened, in this run's numbers. */
  sentence(frame: Frame): string;
  /** The part of the plane to show at first. */
  home(frame: Frame): Home;
  /** What the objective measures, said where its chart is still empty. */
  objective?: string;
  /** How many earlier steps `frame.path` should hold at most. */
  memory(state: State): number;
  load?(state: State, session: Session, shown: Frame | null): Promise<Rows>;
  /** Why the next step cannot be taken, as an instruction. */
  obstacle?(state: State): string | null;
  /** The values of `start` that `init` takes, with their titles; the first is the page's default. */
  starts?: Record<string, string>;
  /** History fields to chart beside J. */
  series?: { field: string; label: string }[];
  interaction?(session: Session): Interaction;
  cure?(note: Note, session: Session): Cure | null;
  Overlay?: OverlaySlot;
  Settings?: Slot;
  /** Settings that stay folded until wanted. */
  Advanced?: Slot;
  /** A hovered point's assignment, worked out. */
  Details?: Slot<{ explanation: Explanation }>;
}

export interface MethodEntry {
  name: string;
  title: string;
  /** Whether it is offered on the clustering page. */
  clusters: boolean;
  load(): Promise<Method>;
}

export interface InspectorTab {
  title: string;
  when?(state: State): boolean;
  /** `wide` is true when the user has enlarged the tab into a dialog. */
  Panel: Slot<{ wide: boolean }>;
}

export interface Route {
  /** Matched against the path without its prefix; the groups become `params`. */
  pattern: RegExp;
  Page: ComponentType<{ params: string[] }>;
}

export interface Feature {
  methods?: MethodEntry[];
  routes?: Route[];
  /** Reads a run page's query, just before its run is opened. */
  prepare?(session: Session, query: URLSearchParams): void;
  /** Mounted once on every page but the embedded one, for listeners; `session` is the page's run. */
  Background?: ComponentType<{ session: Session | null }>;
  HeaderActions?: ComponentType<{ session: Session | null }>;
  /** `MenuItem`s for the header's Export menu. */
  ExportItems?: Slot;
  /** Buttons under the examples. */
  DataSources?: Slot;
  /** Rows under the method's settings. */
  Settings?: Slot;
  /** Rows in the folded part of the settings. */
  Advanced?: Slot;
  /** Buttons at the right end of the transport bar. */
  RunActions?: Slot;
  /** Rows in the plot's View menu. */
  ViewOptions?: Slot;
  /** A legend, say. */
  Overlay?: OverlaySlot;
  /** More about a hovered point. */
  Details?: Slot<{ row: number }>;
  tabs?: InspectorTab[];
  /** Drawn over every method's own layers. */
  layers?: Layer[];
  /** Packed colours that replace the clusters' own, or null. Signals read here cause a redraw. */
  pointColours?(scene: Scene): Uint32Array | null;
  /** The codes of notes that it tells in its own way. */
  tells?: string[];
  cure?(note: Note, session: Session): Cure | null;
}

export const features: Feature[] = [];

export const methods = () => features.flatMap((feature) => feature.methods ?? []);

export async function loadMethod(name: string): Promise<Method> {
  const entry = methods().find((method) => method.name === name);
  if (!entry) throw new Error(`This page cannot draw the method ${name}.`);
  return await entry.load();
}
