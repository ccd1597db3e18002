import { count, number, percent } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import type { Session } from "../run/session.ts";
import { ClusterBadge } from "../ui/index.ts";
import { asMixture } from "./types.ts";

/** How well the mixture fits, and what each component holds. */
export function Weights({ session }: { session: Session; wide: boolean }) {
  const { weights, sizes, log_likelihood, bic, parameters } = asMixture(session.state.value!);
  if (!weights) return <p class="empty">Start the run to see its weights and its log-likelihood.</p>;
  const largest = Math.max(...weights);
  return (
    <div class="stack">
      <dl class="fit-scores">
        <div>
          <dt>Log-likelihood</dt>
          <dd data-testid="log-likelihood">{number(log_likelihood, 7)}</dd>
        </div>
        <div>
          <dt>BIC, lower is better</dt>
          <dd>{number(bic, 6)}</dd>
        </div>
        <div>
          <dt>Parameters</dt>
          <dd>{number(parameters)}</dd>
        </div>
      </dl>
      <table class="table weights">
        <thead>
          <tr>
            <th>Component</th>
            <th>Points</th>
            <th colSpan={2}>Weight</th>
          </tr>
        </thead>
        <tbody>
          {weights.map((weight, j) => (
            <tr key={j}>
              <td>
                <ClusterBadge index={j} />
              </td>
              <td>{sizes ? count(sizes[j]) : "–"}</td>
              <td class="share-bar">
                <i style={{ width: percent(weight / largest, 1), background: clusterColour(j) }} />
              </td>
              <td>{percent(weight, 1)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
