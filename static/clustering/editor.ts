/** What the user is doing to a run's points and centroids, before the server has heard of it. */

import { computed, signal } from "@preact/signals";
import type { State } from "../core/types.ts";
import type { Point } from "../plot/painter.ts";
import { perSession, type Session } from "../run/session.ts";

export type Tool = "add" | "spray" | "erase" | "place" | "pan";

/** Points with no name of their own, in the columns x and y, as opposed to somebody's table. */
export function isDrawing(state: State | null): boolean {
  return !state?.rows || (!state.name && "xy".startsWith(state.columns.join("")));
}

/** On a table a click inspects, since a stray row would end up in its export. */
export const usualTool = (session: Session): Tool => isDrawing(session.state.value) ? "add" : "pan";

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
    /** The row that a lesson's text is about. */
    marked: signal<number | null>(null),
    /** Whether an empty run is about to replace this one. */
    clearing: false,
  };
  session.id.subscribe(() => editor.centroids.value = editor.inspected.value = null);
  let wasDrawing = true;
  computed(() => session.state.value?.dataset).subscribe(() => {
    if (!wasDrawing || !isDrawing(session.state.value)) editor.tool.value = usualTool(session);
    wasDrawing = isDrawing(session.state.value);
  });
  // A start that is half placed would hide the centroids of a run that moves on.
  computed(() => `${session.id.value} ${session.state.value?.step}`).subscribe(() => {
    if (editor.tool.value !== "place") return;
    editor.tool.value = usualTool(session);
    editor.centroids.value = null;
  });
  return editor;
});
