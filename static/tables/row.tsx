import { api } from "../core/api.ts";
import { count } from "../core/format.ts";
import type { Schema } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { useLoaded } from "../ui/index.ts";
import { useDataset } from "./dataset.ts";
import { ColumnName } from "./name.tsx";

type Row = Schema["Row"];

const MOST_CELLS = 10;
const HOVER_MS = 30;

/** A hovered point's row as the user gave it. Names and other text come first, since they say which it is. */
export function RowDetails({ session, row }: { session: Session; row: number }) {
  const state = session.state.value!;
  const dataset = useDataset(state);
  // Two clustered columns and no more are on the axes already.
  const wanted = dataset && dataset.columns.length > Math.min(2, state.columns.length);
  const { value } = useLoaded(
    (signal) => wanted ? api.get<Row>(`/runs/${state.id}/row`, { row, step: state.step }, signal) : null,
    [state.data_version, row, wanted],
    HOVER_MS,
  );
  if (value?.row !== row) return null;
  const clustered = new Set(state.columns);
  const rank = (at: number) =>
    dataset?.columns[at]?.kind !== "number" ? 0 : clustered.has(value.columns[at]) ? 1 : 2;
  const shown = [...value.columns.keys()].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_CELLS);
  return (
    <div class="row-details">
      <dl>
        {shown.map((at) => (
          <div key={at}>
            <dt>
              <ColumnName name={value.columns[at]} />
            </dt>
            <dd>{value.cells[at] ?? "–"}</dd>
          </div>
        ))}
      </dl>
      {value.columns.length > MOST_CELLS && (
        <p class="table-hint">and {count(value.columns.length - MOST_CELLS)} more columns</p>
      )}
    </div>
  );
}
