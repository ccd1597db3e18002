/** What the user is doing to a run's points and centroids, before the server has heard of it. */

import { signal } from "@preact/signals";
import { perSession } from "../core/session.ts";
import type { Point } from "../plot/painter.ts";

export type Tool = "add" | "spray" | "erase" | "place" | "pan";

export const editorOf = perSession(() => ({
  tool: signal<Tool>("add"),
  /** Points on their way to the server, in the data's own units. */
  added: signal<number[][]>([]),
  /** The eraser's strokes that are on their way, in pixels. */
  erased: signal<Point[]>([]),
  /** Centroids being dragged or placed, which are drawn instead of the run's. */
  centroids: signal<number[][] | null>(null),
  /** Where the brush is, in pixels. */
  brush: signal<Point | null>(null),
  /** The row whose assignment is being shown. */
  inspected: signal<number | null>(null),
}));
