import { plural } from "../core/format.ts";
import { theme } from "../core/theme.ts";
import type { State } from "../core/types.ts";
import { CanvasPainter } from "../plot/canvas.ts";
import { methodEntry } from "../run/feature.tsx";
import type { Frame } from "../run/method.ts";
import { drawStill } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import type { Entry } from "./kept.ts";

const THUMBNAIL = { width: 420, ratio: 0.36 };
const MOST_COLUMNS_NAMED = 3;

function title({ columns, rows, settings }: State, example?: string): string {
  if (typeof settings.function === "string") return settings.function;
  if (example) return `${example[0].toUpperCase()}${example.slice(1)}, ${plural(rows, "point")}`;
  const named = columns.length <= MOST_COLUMNS_NAMED ? columns.join(", ") : plural(columns.length, "column");
  return plural(rows, "point") + (named && ` in ${named}`);
}

function detail(state: State): string {
  const { k, rule } = state.settings;
  const method = typeof rule === "string" ? `rule: ${rule}` : `k = ${k}`;
  const progress = state.status === "running" ? `iteration ${state.iteration}` : state.status;
  return [methodEntry(state.method).title, method, progress.replace("-", " ")].join(" · ");
}

/** A run as it is listed. */
export const describe = (state: State, example?: string): Entry => ({
  id: state.id,
  name: state.name,
  example,
  title: title(state, example),
  detail: detail(state),
  time: Date.now(),
});

export function thumbnail(session: Session, frame: Frame): string {
  const { width, ratio } = THUMBNAIL;
  const view = session.viewport.view.peek()?.whole;
  const height = width * (view ? view.height / view.width : 1);
  const painter = new CanvasPainter(document.createElement("canvas"));
  painter.begin(width, height, ratio);
  painter.text = () => {};
  drawStill(painter, session, { frame, width, height, theme: theme.peek() });
  return painter.canvas.toDataURL("image/jpeg", 0.8);
}
