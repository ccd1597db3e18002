import { nearestFew } from "../clustering/nearest.ts";
import { number, percent } from "../core/format.ts";
import type { Explanation } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { ClusterBadge } from "../ui/index.ts";
import { asMixture } from "./types.ts";

/** e to this power, even where a number cannot hold it. */
function exponential(log: number): string {
  if (Math.abs(log) < 700 || log === -Infinity) return number(Math.exp(log), 3);
  const tens = Math.floor(log / Math.LN10);
  if (Math.abs(tens) > 9999) return "≈ 0";
  return `${number(Math.exp(log - tens * Math.LN10), 2)}e${number(tens)}`;
}

/** Bayes's rule for one point: weight times density, as a share of the sum. */
export function Responsibilities({ session, explanation }: { session: Session; explanation: Explanation }) {
  const { weights, log_densities, responsibilities, nearest } = explanation;
  if (!weights || !log_densities || !responsibilities) return null;
  const { phase, settings } = asMixture(session.state.value!);
  const densities = log_densities.map((log) => log ?? -Infinity);
  const products = densities.map((log, j) => log + Math.log(weights[j]));
  const top = products[nearest];
  const sum = top + Math.log(products.reduce((odds, log) => odds + Math.exp(log - top), 0));
  const listed = nearestFew(products.map((log) => -log));
  return (
    <table class="table responsibilities">
      <caption>
        {phase === "assign" ? "This" : "Next"} E-step
        {settings.hard ? ": the largest takes all" : ": share = product ÷ sum"}
      </caption>
      <thead>
        <tr>
          <td />
          <th>Weight</th>
          <th>× density</th>
          <th>= product</th>
          <th>Share</th>
        </tr>
      </thead>
      <tbody>
        {listed.map((j) => (
          <tr key={j} class={j === nearest ? "chosen" : ""}>
            <td>
              <ClusterBadge index={j} />
            </td>
            <td>{number(weights[j], 3)}</td>
            <td>{exponential(densities[j])}</td>
            <td>{exponential(products[j])}</td>
            <td>{percent(responsibilities[j], 1)}</td>
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <th colSpan={3}>Sum, p(x)</th>
          <td>{exponential(sum)}</td>
          <td>100%</td>
        </tr>
      </tfoot>
    </table>
  );
}
