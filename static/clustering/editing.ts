/** What clicks and drags on a clustering plot do. */

import { clusterColour } from "../core/theme.ts";
import type { Drag, Interaction, Pointer } from "../plot/gestures.ts";
import { line, type Point } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { type Cloud, project } from "./cloud.ts";
import { editorOf, type Tool, usualTool } from "./editor.ts";
import { clusterFrame, type ClusterLayer } from "./frame.ts";
import { dotStyle, rowPixel, toPixel } from "./layers.ts";
import { editPoints, pointAt } from "./points.ts";

const BRUSH_RADIUS = 26;
const SPRAY_MS = 30;

const cloudOf = (session: Session) => clusterFrame(session)?.cloud ?? null;

/** A click has one meaning only when every clustered column is on an axis. */
export const editable = (session: Session) => cloudOf(session)?.literal ?? false;

export const toolOf = (session: Session): Tool => editable(session) ? editorOf(session).tool.value : "pan";

/** The place under a pixel, rounded to the fewest digits that keep it within a quarter of a pixel. */
export function placeAt(session: Session, pixel: Point): number[] {
  const view = session.viewport.view.value!;
  return [view.x, view.y].slice(0, cloudOf(session)!.dimensions).map((scale, axis) => {
    const decimals = Math.ceil(-Math.log10(Math.abs(scale.invert(0.5) - scale.invert(0))));
    const value = scale.invert(pixel[axis]);
    return decimals > 100 ? value : Number(value.toFixed(Math.max(0, decimals)));
  });
}

/** Calls `visit` for each row within `reach` pixels, with its squared distance. */
function eachNear(
  { x, y }: Cloud,
  at: Pointer,
  reach: number,
  visit: (row: number, distance: number) => void,
) {
  const [across, up] = [at.view.x, at.view.y].map((scale) => 1 / (scale.invert(1) - scale.invert(0)));
  const [atX, atY] = [at.x, at.y];
  for (let row = 0; row < x.length; row++) {
    const distance = ((x[row] - atX) * across) ** 2 + ((y[row] - atY) * up) ** 2;
    if (distance <= reach * reach) visit(row, distance);
  }
}

export function nearestRow(cloud: Cloud, at: Pointer, reach = at.touch ? 14 : 9): number | null {
  let [nearest, least] = [null as number | null, Infinity];
  eachNear(cloud, at, reach, (row, distance) => {
    if (distance < least) [nearest, least] = [row, distance];
  });
  return nearest;
}

function centroidAt(session: Session, { px, py, view, touch }: Pointer): number {
  if (!editable(session) || toolOf(session) === "place") return -1;
  return (session.state.value?.centroids ?? []).findLastIndex((centroid) => {
    const [x, y] = project(cloudOf(session)!, centroid);
    return Math.hypot(view.x(x) - px, view.y(y) - py) <= (touch ? 22 : 13);
  });
}

/** Sends points that are already drawn as added. */
async function send(session: Session, points: number[][]): Promise<void> {
  const { added } = editorOf(session);
  await editPoints(session, { add: points });
  const sent = new Set(points);
  added.value = added.value.filter((point) => !sent.has(point));
}

async function startFrom(session: Session, centroids: number[][]): Promise<void> {
  const held = editorOf(session).centroids;
  held.value = centroids;
  await session.write("init", { centroids });
  if (held.value === centroids) held.value = null;
}

function dragCentroid(session: Session, index: number): Drag {
  const moved = (at: Pointer) =>
    session.state.value!.centroids!.with(index, placeAt(session, [at.px, at.py]));
  return {
    move(at) {
      session.player.pause();
      editorOf(session).centroids.value = moved(at);
    },
    end: (at, dragged) => dragged && startFrom(session, moved(at)),
  };
}

function spray(session: Session, start: Pointer): Drag {
  const { added, brush } = editorOf(session);
  const sprayed: number[][] = [];
  let at = start;
  function puff() {
    const fresh = [0, 1].map(() => {
      const radius = BRUSH_RADIUS * 0.6 * Math.sqrt(-2 * Math.log(1 - Math.random()));
      const angle = 2 * Math.PI * Math.random();
      return placeAt(session, [at.px + radius * Math.cos(angle), at.py + radius * Math.sin(angle)]);
    });
    sprayed.push(...fresh);
    added.value = [...added.value, ...fresh];
    brush.value = [at.px, at.py];
  }
  puff();
  const timer = setInterval(puff, SPRAY_MS);
  return {
    move: (to) => at = to,
    end() {
      clearInterval(timer);
      if (at.touch) brush.value = null;
      send(session, sprayed);
    },
  };
}

function erase(session: Session, start: Pointer): Drag {
  const { erased, brush } = editorOf(session);
  const stroke: Pointer[] = [];
  function rub(to: Pointer) {
    // A quick hand skips pixels, so the gap since the last event is rubbed too.
    const from = stroke.at(-1) ?? to;
    const parts = Math.ceil(Math.hypot(to.px - from.px, to.py - from.py) / (BRUSH_RADIUS / 2)) || 1;
    for (let part = 1; part <= parts; part++) {
      const [px, py] = [
        from.px + (to.px - from.px) * part / parts,
        from.py + (to.py - from.py) * part / parts,
      ];
      stroke.push({ ...to, px, py, x: to.view.x.invert(px), y: to.view.y.invert(py) });
    }
    erased.value = stroke.map(({ px, py }) => [px, py]);
    brush.value = [to.px, to.py];
  }
  function rubbedPoints(cloud: Cloud): number[][] {
    const rows = new Set<number>();
    for (const at of stroke) eachNear(cloud, at, BRUSH_RADIUS, (row) => rows.add(row));
    return [...rows].map((row) => pointAt(cloud, row));
  }
  rub(start);
  return {
    move: rub,
    async end({ touch }) {
      if (touch) brush.value = null;
      const remove = rubbedPoints(cloudOf(session)!);
      if (remove.length) await editPoints(session, { remove });
      erased.value = [];
    },
  };
}

function place(session: Session, at: Pointer): void {
  const { centroids, tool } = editorOf(session);
  const placed = [...centroids.value ?? [], placeAt(session, [at.px, at.py])];
  centroids.value = placed;
  if (placed.length < session.state.value!.settings.k) return;
  tool.value = usualTool(session);
  startFrom(session, placed.slice(0, session.state.value!.settings.k));
}

export function interaction(session: Session): Interaction {
  const { added, brush, inspected } = editorOf(session);
  const tool = toolOf(session);
  const brushing = tool === "spray" || tool === "erase";
  return {
    grab(at) {
      if (brushing) return (tool === "spray" ? spray : erase)(session, at);
      const index = centroidAt(session, at);
      return index < 0 ? null : dragCentroid(session, index);
    },
    click(at) {
      // Straight after Clear, a click belongs to the empty plot that is on its way.
      if (editorOf(session).clearing) {
        return editPoints(session, () => ({ add: [placeAt(session, [at.px, at.py])] }));
      }
      if (!cloudOf(session)) return;
      if (tool === "place") return place(session, at);
      inspected.value = tool === "pan" ? nearestRow(cloudOf(session)!, at) : null;
      // A finger's wider reach is for dragging a centroid; a tap beside one is meant as a point.
      if (tool !== "add" || centroidAt(session, { ...at, touch: false }) >= 0) return;
      const point = placeAt(session, [at.px, at.py]);
      added.value = [...added.value, point];
      send(session, [point]);
    },
    hover(at) {
      brush.value = at && brushing ? [at.px, at.py] : null;
      const onCentroid = at !== null && !brushing && centroidAt(session, at) >= 0;
      const free = at && cloudOf(session) && !brushing && !onCentroid && tool !== "place";
      inspected.value = free ? nearestRow(cloudOf(session)!, at) : null;
      return onCentroid ? "grab" : tool === "pan" ? "default" : "crosshair";
    },
  };
}

/** The edits that are on their way, the brush, and the point being inspected. */
export const edits: ClusterLayer = {
  sheet: "front",
  draw(painter, scene) {
    if (!scene.live) return;
    const { theme, frame, view } = scene;
    const { added, erased, brush, inspected, marked } = editorOf(scene.session);
    const radius = () => Math.max(3, dotStyle(frame.cloud, view).radius);
    if (marked.value !== null) {
      painter.circle(...rowPixel(scene, marked.value), radius() + 5, { stroke: theme.ink, width: 2.5 });
    }
    if (erased.value.length) {
      painter.path(line([erased.value[0], ...erased.value]), {
        stroke: theme.paper,
        width: 2 * BRUSH_RADIUS,
        opacity: 0.9,
      });
    }
    if (added.value.length) {
      const size = radius();
      for (const point of added.value) {
        painter.circle(...toPixel(scene, point), size, { fill: theme.neutral });
      }
    }
    if (brush.value) painter.circle(...brush.value, BRUSH_RADIUS, { stroke: theme.muted, dash: [3, 4] });
    if (inspected.value === null || inspected.value >= frame.cloud.x.length) return;
    const at = rowPixel(scene, inspected.value);
    const centroids = frame.state.centroids ?? [];
    if (centroids.length <= 12) {
      centroids.forEach((centroid, j) => {
        painter.path(line([at, toPixel(scene, centroid)]), {
          stroke: clusterColour(j),
          width: 1.5,
          dash: [2, 4],
        });
      });
    }
    painter.circle(...at, radius() + 3, { stroke: theme.ink, width: 2 });
  },
};
