import { LIGHT, type Theme } from "../core/theme.ts";
import { type Painter, rectangle } from "../plot/painter.ts";
import { type View, viewOf } from "../plot/view.ts";
import type { Frame } from "./method.ts";
import type { Session } from "./session.ts";

export interface Scene<F extends Frame = Frame> {
  session: Session;
  frame: F;
  view: View;
  theme: Theme;
  /** How far the move from `frame.before` to `frame.state` has got, from 0 to 1, eased. */
  glide: number;
  /** False in an exported picture, which leaves out whatever belongs to the pointer. */
  live: boolean;
}

/**
 * On screen each sheet is a canvas of its own, redrawn only when a signal or a field of the scene that its
 * layers read has changed. So read `scene.glide` only on the front sheet.
 */
export const SHEETS = ["back", "points", "front"] as const;

export type Sheet = typeof SHEETS[number];

export interface Layer<F extends Frame = Frame> {
  sheet: Sheet;
  /** A layer with a title can be switched off in the View menu. */
  title?: string;
  /** Whether it has anything true to draw of this frame. */
  when?(frame: F): boolean;
  draw(painter: Painter, scene: Scene<F>): void;
}

/** The titles of the layers that would give away where a run goes. */
export const SPOILERS = ["Path ahead"];

export const layersOf = (frame: Frame) => frame.method.layers.filter((layer) => layer.when?.(frame) ?? true);

export function drawSheet(painter: Painter, scene: Scene, sheet: Sheet): void {
  for (const layer of layersOf(scene.frame)) {
    const hidden = layer.title && scene.session.hidden.value.includes(layer.title);
    if (layer.sheet === sheet && !hidden) layer.draw(painter, scene);
  }
}

export interface Still {
  frame: Frame;
  width: number;
  height: number;
  glide?: number;
  theme?: Theme;
}

/** Draws a whole picture off screen, paper included, through the session's window. */
export function drawStill(painter: Painter, session: Session, still: Still): void {
  const { frame, width, height, glide = 1, theme = LIGHT } = still;
  const view = viewOf(session.viewport.window.peek(), width, height);
  painter.path(rectangle(0, 0, width, height), { fill: theme.paper });
  for (const sheet of SHEETS) drawSheet(painter, { session, frame, view, theme, glide, live: false }, sheet);
}

export const lerp = (from: number, to: number, share: number) => share >= 1 ? to : from + (to - from) * share;

export const ease = (time: number) => time < 0.5 ? 4 * time ** 3 : 1 - (2 - 2 * time) ** 3 / 2;
