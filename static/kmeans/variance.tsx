import { api } from "../core/api.ts";
import { count, number, percent, tuple } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import type { Schema, State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { ClusterBadge, useLoaded } from "../ui/index.ts";

/** The split costs a pass over the data, which on a large run waits until the glide is over. */
const settleMs = (rows: number) => rows > 50_000 ? 350 : 0;

/** The variance is about the clusters' means and J about their centroids, so after an assign they differ. */
const reconcile = (J: number, within: number) =>
  J - within > 1e-9 * J
    ? `J = within + ${number(J - within, 3)}, as centroids are off their means.`
    : "J = within, as each centroid is at its mean.";

function Shares({ objective, state }: { objective: Schema["ObjectiveWithHistory"]; state: State }) {
  const placed = state.columns.length <= 2;
  const shares = (objective.per_cluster ?? []).map((share) => share ?? 0);
  const largest = Math.max(...shares.map(Math.abs));
  return (
    <table class="table shares">
      <thead>
        <tr>
          <th>{placed ? "Centroid" : "Cluster"}</th>
          <th>Points</th>
          <th colSpan={2}>Share of J</th>
        </tr>
      </thead>
      <tbody>
        {shares.map((share, j) => (
          <tr key={j}>
            <td>
              <ClusterBadge index={j} /> {placed && tuple(state.centroids![j])}
            </td>
            <td>{count(Math.round(state.sizes?.[j] ?? 0))}</td>
            <td class="share-bar">
              <i style={{ width: percent(Math.abs(share) / largest || 0), background: clusterColour(j) }} />
            </td>
            <td title={number(share)}>{percent(share / state.J! || 0)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function VariancePanel({ session }: { session: Session }) {
  const state = session.state.value!;
  const { value, loading } = useLoaded(
    async (signal) => {
      if (state.J === null) return null;
      const objective = await api.get<Schema["ObjectiveWithHistory"]>(`/runs/${state.id}/objective`, {
        step: state.step,
      }, signal);
      return { objective, state };
    },
    [state],
    settleMs(state.rows),
  );
  if (!value) {
    return (
      <p class="empty">
        Once the points are assigned, their variance splits in two: within the clusters, and between them.
      </p>
    );
  }
  const { within, between, total } = value.objective;
  const share = total ? within! / total : 0;
  return (
    <div class={`stack ${loading && settleMs(state.rows) ? "stale" : ""}`}>
      {total !== null && (
        <div class="variance">
          <p>
            Within clusters <b>{number(within, 3)}</b>
          </p>
          <p>
            Between <b>{number(between, 3)}</b>
          </p>
          <div
            class="variance-bar"
            role="img"
            aria-label={`${percent(share)} of the variance is within clusters`}
          >
            <i style={{ width: percent(share, 2) }} />
            <i />
          </div>
          <small>{reconcile(value.state.J!, within!)}</small>
        </div>
      )}
      <Shares {...value} />
    </div>
  );
}
