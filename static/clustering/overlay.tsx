import { api } from "../core/api.ts";
import { count, number, tuple } from "../core/format.ts";
import type { Explanation } from "../core/types.ts";
import { Slots } from "../run/feature.tsx";
import type { Session } from "../run/session.ts";
import { ClusterBadge, useLoaded } from "../ui/index.ts";
import { editable, toolOf } from "./editing.ts";
import { editorOf } from "./editor.ts";
import { clusterFrame } from "./frame.ts";
import { nearestFew } from "./nearest.ts";
import { pointDetails } from "./slots.ts";

/** A point's squared distance to each centroid, or to the nearest few of many. */
function Distances({ session, explanation }: { session: Session; explanation: Explanation }) {
  const { squared_distances: distances, nearest, label } = explanation;
  const { centroids, scale } = session.state.value!;
  const listed = nearestFew(distances);
  return (
    <table class="table">
      <thead>
        <tr>
          <th>Centroid</th>
          <th>{scale ? "Standardised distance²" : "Distance²"}</th>
          <th>
            <span class="visually-hidden">Verdict</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {listed.map((j) => (
          <tr key={j} class={j === nearest ? "chosen" : ""}>
            <td>
              <ClusterBadge index={j} /> {centroids?.[j] && centroids[j].length <= 2 && tuple(centroids[j])}
            </td>
            <td>{number(distances[j], 5)}</td>
            <td>{j === nearest ? "nearest" : j === label && "current"}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Inspection({ session, row }: { session: Session; row: number }) {
  const { state, cloud, method, labels } = clusterFrame(session)!;
  const view = session.viewport.view.value!;
  const { value, error } = useLoaded(
    (signal) =>
      state.centroids?.length
        ? api.get<Explanation>(`/runs/${state.id}/explain`, { row, step: state.step }, signal)
        : null,
    [state, row],
    30,
  );
  const Details = method.Details ?? Distances;
  const point = [cloud.x[row], cloud.y[row]];
  const [across, down] = [view.x(point[0]) / view.width, view.y(point[1]) / view.height];
  return (
    <div
      class="tooltip"
      role="status"
      data-corner={`${down < 0.5 ? "bottom" : "top"} ${across < 0.5 ? "right" : "left"}`}
    >
      <p class="tooltip-title">
        <b>Row {count(row + 1)}</b> {cloud.literal && tuple(point.slice(0, cloud.dimensions), 5)}
      </p>
      {value && <Details session={session} explanation={value} />}
      {error && labels && (
        <p>
          In cluster <ClusterBadge index={labels[row]} />
        </p>
      )}
      <Slots of={pointDetails} session={session} row={row} />
    </div>
  );
}

function hint(session: Session): string | null {
  const { rows, settings } = session.state.value!;
  const { centroids, added } = editorOf(session);
  if (toolOf(session) === "place") {
    return `Click to place centroid ${(centroids.value?.length ?? 0) + 1} of ${settings.k}.`;
  }
  if (!rows && !added.value.length && editable(session)) return "Click anywhere to add points.";
  return session.obstacle.value;
}

/** What a clustering plot says in words: what to do next, and the inspected point's details. */
export function Overlay({ session }: { session: Session }) {
  const row = editorOf(session).inspected.value;
  const cloud = clusterFrame(session)?.cloud;
  if (!cloud) return null;
  const text = hint(session);
  return (
    <>
      {text && <p class="plot-hint">{text}</p>}
      {row !== null && Number.isFinite(cloud.x[row]) && <Inspection session={session} row={row} />}
    </>
  );
}
