import { api, type Query } from "../core/api.ts";
import type { State } from "../core/types.ts";
import { type Loaded, useLoaded } from "../ui/index.ts";

/** Past this many cells, a pass over the data waits until the steps pause. */
const QUICK_CELLS = 200_000;
const PAUSE_MS = 300;

/** Reads from a run at the step on show, and again when that changes. A null `query` reads nothing. */
export function useAtStep<T>(state: State, what: string, query: Query | null): Loaded<T> {
  return useLoaded(
    (signal) => query && api.get<T>(`/runs/${state.id}/${what}`, { ...query, step: state.step }, signal),
    [state, JSON.stringify(query)],
    state.rows * state.columns.length > QUICK_CELLS ? PAUSE_MS : 0,
  );
}
