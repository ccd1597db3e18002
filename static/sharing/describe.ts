import { plural } from "../core/format.ts";
import { type Frame, methods } from "../core/registry.ts";
import type { Session } from "../core/session.ts";
import { theme } from "../core/theme.ts";
import type { State } from "../core/types.ts";
import { CanvasPainter } from "../plot/canvas.ts";
import { drawStill } from "../plot/scene.ts";
import type { Entry } from "./kept.ts";

const THUMBNAIL = { width: 420, height: 300, ratio: 0.36 };
const MOST_COLUMNS_NAMED = 3;

export const methodTitle = (state: State) => methods().find(({ name }) => name === state.method)!.title;

function title({ columns, rows, settings }: State): string {
  if (typeof settings.function === "string") return settings.function;
  const named = columns.length <= MOST_COLUMNS_NAMED ? columns.join(", ") : plural(columns.length, "column");
  return plural(rows, "point") + (named && ` in ${named}`);
}

function detail(state: State): string {
  const { k, rule } = state.settings;
  const method = typeof rule === "string" ? `rule: ${rule}` : `k = ${k}`;
  const progress = state.status === "running" ? `iteration ${state.iteration}` : state.status;
  return [methodTitle(state), method, progress.replace("-", " ")].join(" · ");
}

/** A run as it is listed. */
export const describe = (state: State): Entry => ({
  id: state.id,
  name: state.name,
  title: title(state),
  detail: detail(state),
  time: Date.now(),
});

export function thumbnail(session: Session, frame: Frame): string {
  const { width, height, ratio } = THUMBNAIL;
  const painter = new CanvasPainter(document.createElement("canvas"));
  painter.begin(width, height, ratio);
  painter.text = () => {};
  drawStill(painter, session, { frame, width, height, theme: theme.peek() });
  return painter.canvas.toDataURL("image/jpeg", 0.8);
}
