/** What the user is doing to a run's points and centroids, before the server has heard of it. */

import { signal } from "@preact/signals";
import type { Point } from "../plot/painter.ts";
import { perSession } from "../run/session.ts";

export type Tool = "add" | "spray" | "erase" | "place" | "pan";

export const editorOf = perSession((session) => {
  const editor = {
    tool: signal<Tool>("add"),
    /** Points on their way to the server, in the data's own units. */
    added: signal<number[][]>([]),
    /** The eraser's stroke, in pixels. */
    erased: signal<Point[]>([]),
    /** Centroids being dragged or placed, which are drawn instead of the run's. */
    centroids: signal<number[][] | null>(null),
    /** Where the brush is, in pixels. */
    brush: signal<Point | null>(null),
    /** The row whose assignment is being shown. */
    inspected: signal<number | null>(null),
    /** Whether an empty run is about to replace this one. */
    clearing: false,
  };
  session.id.subscribe(() => {
    editor.centroids.value = editor.inspected.value = null;
    if (editor.tool.value === "place") editor.tool.value = "add";
  });
  return editor;
});
