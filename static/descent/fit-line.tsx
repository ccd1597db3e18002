/** From a clustering run's View menu to a regression on the two columns that it plots. */

import { clusterFrame } from "../clustering/frame.ts";
import { api } from "../core/api.ts";
import { navigate } from "../core/router.ts";
import type { State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { Button, report } from "../ui/index.ts";

async function fitLine(session: Session): Promise<void> {
  const { columns: all, dataset, name } = session.state.peek()!;
  // Principal components are not columns.
  if (all.length > 2 && session.axes.peek() === "pca") await session.project({ x: all[0], y: all[1] });
  const { x, y, projection } = clusterFrame(session)!.cloud;
  const rows = [...x.keys()].filter((row) => !isNaN(x[row]));
  const edited = session.history.peek().some(({ phase }) => phase === "points");
  const { id } = await api.post<State>("/runs", {
    method: "regression",
    name,
    ...edited ? { points: rows.map((row) => [x[row], y[row]]) } : { dataset },
    columns: projection.axes.map(({ label }) => label),
    loss: rows.length > 2 && new Set(rows.map((row) => y[row])).size === 2 ? "logistic" : "squares",
    standardize: true,
  });
  await api.post(`/runs/${id}/init`, {});
  navigate(`/runs/${id}`);
}

export function FitLine({ session }: { session: Session }) {
  const frame = clusterFrame(session);
  // A recipe's columns are prepared ones, which the table does not have.
  if (!frame?.state.clustered_rows || frame.state.columns.length < 2 || frame.state.settings.recipe) {
    return null;
  }
  return <Button onClick={() => fitLine(session).catch(report)}>Fit a line to two columns</Button>;
}
