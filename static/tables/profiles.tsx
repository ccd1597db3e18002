/** What each cluster is like: the columns that set it apart, and its centroid in the user's units. */

import { useRef } from "preact/hooks";
import { count, number, percent } from "../core/format.ts";
import type { Schema } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { ClusterBadge, useSize } from "../ui/index.ts";
import { CrossTable } from "./groups.tsx";
import { ClusterHeads } from "./heads.tsx";
import { ColumnName } from "./name.tsx";
import { useAtStep } from "./step.ts";

type Profiles = Schema["Profiles"];

interface Shown {
  profiles: Profiles;
  /** Indices of the columns and the clusters to show. */
  columns: number[];
  clusters: number[];
}

const MOST_CLUSTERS = 40;
const MOST_DEVIATIONS = 4;
/** About a badge's width, in the units of `useSize`. */
const BADGE = 17;

export function ProfilesPanel({ session, wide }: { session: Session; wide: boolean }) {
  const state = session.state.value!;
  const { value: profiles, error } = useAtStep<Profiles>(state, "profiles", state.centroids ? {} : null);
  if (!profiles) {
    return (
      <p class="table-hint">
        {error ?? (state.centroids ? "Loading…" : "Profiles appear once the run has started.")}
      </p>
    );
  }
  const { explained, sizes } = profiles;
  const columns = [...profiles.columns.keys()].sort((a, b) => explained ? explained[b] - explained[a] : 0)
    .slice(0, wide ? 100 : 12);
  const clusters = [...profiles.centroids.keys()].sort((a, b) => sizes ? sizes[b] - sizes[a] : 0)
    .slice(0, MOST_CLUSTERS).sort((a, b) => a - b);
  const shown = { profiles, columns, clusters };
  return (
    <div class={`profiles ${wide ? "wide" : ""}`}>
      <Apart {...shown} />
      <Centroids {...shown} />
      <CrossTable session={session} />
      {(columns.length < profiles.columns.length || clusters.length < profiles.centroids.length) && (
        <p class="table-hint">
          Showing {columns.length} of {count(profiles.columns.length)} columns and {clusters.length} of{" "}
          {count(profiles.centroids.length)} clusters. Export the centroids for all of them.
        </p>
      )}
    </div>
  );
}

/** A line for each column, with each centroid placed by its distance from the overall mean. */
function Apart({ profiles, columns, clusters }: Shown) {
  const axis = useRef<HTMLDivElement>(null);
  const badge = BADGE / useSize(axis).value.width;
  const { columns: names, scores, centroids, explained } = profiles;
  const farthest = Math.max(
    ...clusters.flatMap((cluster) => columns.map((at) => Math.abs(scores[cluster][at] ?? 0))),
  );
  const reach = Math.min(MOST_DEVIATIONS, Math.max(1, Math.ceil(2 * farthest) / 2));
  const place = (score: number | null) => 0.5 + Math.max(-1, Math.min(1, (score ?? 0) / reach)) / 2;
  return (
    <section class="apart">
      <h3>What sets the clusters apart</h3>
      {columns.map((column) => {
        const places = clusters.map((cluster) => place(scores[cluster][column]));
        return (
          <div key={names[column]} class="apart-column">
            <ColumnName name={names[column]} />
            <div
              class="apart-line"
              aria-hidden="true"
              style={{ "--low": Math.min(...places), "--high": Math.max(...places) }}
            >
              {clusters.map((cluster, index) => (
                <span
                  key={cluster}
                  title={`Cluster ${cluster + 1}: ${number(centroids[cluster][column])}`}
                  style={{ "--place": places[index], "--lane": lane(places, index, badge) }}
                >
                  <ClusterBadge index={cluster} />
                  <Beyond score={scores[cluster][column] ?? 0} reach={reach} />
                </span>
              ))}
            </div>
            <small title="The share of this column's variance that lies between the clusters">
              {explained && percent(explained[column])}
            </small>
          </div>
        );
      })}
      <div class="apart-axis">
        <div ref={axis}>
          <span>−{reach}σ</span>
          <span>mean</span>
          <span>+{reach}σ</span>
        </div>
      </div>
      {explained && (
        <p class="table-hint">The percentage is how much of a column's variance the clusters explain.</p>
      )}
    </section>
  );
}

/** A score off the scale is drawn at its end, with its true value. */
function Beyond({ score, reach }: { score: number; reach: number }) {
  if (Math.abs(score) <= reach) return null;
  const size = `${number(Math.abs(score), 2)}σ`;
  return <b class={`beyond ${score < 0 ? "low" : "high"}`}>{score < 0 ? `← −${size}` : `+${size} →`}</b>;
}

/** Badges that would hide each other step up and down in turn. */
function lane(places: number[], index: number, badge: number): number {
  const order = [...places.keys()].sort((a, b) => places[a] - places[b]);
  const rank = order.indexOf(index);
  const crowded = [rank - 1, rank + 1].some((at) => Math.abs(places[order[at]] - places[index]) < badge);
  return crowded ? (rank % 2 ? 1 : -1) : 0;
}

function Centroids({ profiles, columns, clusters }: Shown) {
  const { sizes, scores, centroids, mean, deviation } = profiles;
  // Timestamps differ only in their last digits.
  const digits = (at: number) =>
    Math.min(15, Math.max(4, Math.ceil(Math.log10(Math.abs(mean[at]) / (deviation[at] || Infinity))) + 2));
  return (
    <section class="centroids">
      <h3>Centroids, in your units</h3>
      <div class="table-scroll" tabIndex={0} role="region" aria-label="Centroids">
        <table class="cells">
          <ClusterHeads clusters={clusters} />
          <tbody>
            {sizes && (
              <tr class="sizes">
                <th scope="row">Rows</th>
                {clusters.map((cluster) => <td key={cluster} class="numeric">{count(sizes[cluster])}</td>)}
                <td class="numeric">{count(sizes.reduce((sum, size) => sum + size))}</td>
              </tr>
            )}
            {columns.map((at) => (
              <tr key={at}>
                <th scope="row">
                  <ColumnName name={profiles.columns[at]} />
                </th>
                {clusters.map((cluster) => {
                  const score = scores[cluster][at] ?? 0;
                  return (
                    <td
                      key={cluster}
                      class={`numeric tinted ${score < 0 ? "low" : "high"}`}
                      style={{ "--tint": Math.min(1, Math.abs(score) / 2) }}
                    >
                      {number(centroids[cluster][at], digits(at))}
                    </td>
                  );
                })}
                <td class="numeric">{number(mean[at], digits(at))}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
