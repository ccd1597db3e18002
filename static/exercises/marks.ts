/** Answering in a clustering plot: a click colours a point or places a centroid. */

import { nearestRow, placeAt } from "../clustering/editing.ts";
import { clusterFrame, type ClusterLayer } from "../clustering/frame.ts";
import { rowPixel, toPixel } from "../clustering/layers.ts";
import { parseNumber, plain } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import type { Interaction } from "../plot/gestures.ts";
import type { Session } from "../run/session.ts";
import { type Table, turnOf, withCells } from "./turn.ts";

/** How far from its true place a centroid may be put by eye. */
const PLACING_PIXELS = 14;
const REACH_PIXELS = 24;

export function clickHint(session: Session, { field }: Table): string | null {
  if (field === "labels") return "Click a point in the plot to colour it, or choose here.";
  const placeable = field === "centroids" && clusterFrame(session)!.cloud.literal;
  return placeable ? "Click in the plot to place the centroids in turn, or type them." : null;
}

/** `onPlace` hears how far off a placed centroid may be, in the data's units. */
export function answering(
  session: Session,
  table: Table,
  onPlace: (tolerance: number[]) => void,
): Interaction {
  const { draft } = turnOf(session);
  if (!clickHint(session, table)) return {};
  let placed = 0;
  return {
    hover: () => "pointer",
    click(at) {
      if (table.field === "labels") {
        const row = nearestRow(clusterFrame(session)!.cloud, at, REACH_PIXELS);
        if (row === null) return;
        const next = (+(draft.value.labels?.[row]?.[0] ?? -1) + 1) % table.columns.length;
        draft.value = withCells(draft.value, "labels", row, [`${next}`]);
      } else {
        const place = placeAt(session, [at.px, at.py]).map((value) => plain(value, 6));
        draft.value = withCells(draft.value, "centroids", placed++ % table.lines.length, place);
        onPlace(
          [at.view.x, at.view.y].map((scale) => Math.abs(scale.invert(PLACING_PIXELS) - scale.invert(0))),
        );
      }
    },
  };
}

export const drawDraft: ClusterLayer["draw"] = (painter, scene) => {
  if (!scene.live) return;
  const { labels, centroids } = turnOf(scene.session).draft.value;
  const { ink, paper } = scene.theme;
  labels?.forEach((cells, row) => {
    if (cells) {
      painter.circle(...rowPixel(scene, row), 6.5, { fill: clusterColour(+cells[0]), stroke: paper });
    }
  });
  centroids?.forEach((cells, j) => {
    const centroid = scene.frame.state.columns.map((_, column) => parseNumber(cells?.[column] ?? ""));
    if (!centroid.every(Number.isFinite)) return;
    const [x, y] = toPixel(scene, centroid);
    painter.circle(x, y, 10.5, { fill: paper, stroke: clusterColour(j), width: 2.5, dash: [3, 4] });
    painter.text(`${j + 1}`, x, y + 0.75, { fill: ink, size: 12, bold: true, anchor: "middle" });
  });
};
