import { count, number, percent, tuple } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import type { Session } from "../run/session.ts";
import { ClusterBadge } from "../ui/index.ts";
import { asMixture, type Covariance } from "./types.ts";

/** How many columns' widths fit in the table, and how many columns' covariances when it is enlarged. */
const MOST_WIDTHS = 2, MOST_COVARIANCES = 6;

function widths(covariance: Covariance, most: number): string {
  const variances = [covariance].flat().map((row, column) => typeof row === "number" ? row : row[column]);
  const shown = tuple(variances.slice(0, most).map(Math.sqrt), 3);
  return variances.length > most ? `${shown.slice(0, -1)}, …)` : shown;
}

function Matrix({ rows }: { rows: number[][] }) {
  return (
    <span class="covariance" style={{ "--columns": rows.length }}>
      {rows.flat().map((entry, index) => <span key={index}>{number(entry)}</span>)}
    </span>
  );
}

/** How well the mixture fits, and what each component holds. */
export function Weights({ session, wide }: { session: Session; wide: boolean }) {
  const state = asMixture(session.state.value!);
  const { weights, sizes, log_likelihood, bic, parameters, columns, settings } = state;
  if (!weights) return <p class="empty">Start the run to see its weights and its log-likelihood.</p>;
  const largest = Math.max(...weights);
  const covariances = state.covariances as Covariance[];
  const isMatrix = columns.length > 1 && Array.isArray([covariances[0]].flat()[0]);
  const matrices = wide && isMatrix && columns.length <= MOST_COVARIANCES;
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
      {settings.standardize && (
        <p class="fit-units">
          Log-likelihood and BIC are of the standardised columns; σ is in their own units.
        </p>
      )}
      <table class="table weights">
        <thead>
          <tr>
            <th>{wide ? "Component" : <span class="visually-hidden">Component</span>}</th>
            <th>Points</th>
            <th colSpan={2}>Weight</th>
            <th title={`The standard deviation along ${columns.join(", ")}`}>σ</th>
            {matrices && <th>Covariance Σ</th>}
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
              <td class="widths">{widths(covariances[j], wide ? MOST_COVARIANCES : MOST_WIDTHS)}</td>
              {matrices && (
                <td>
                  <Matrix rows={covariances[j] as number[][]} />
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
