import { api } from "./api.ts";
import { loadMethod } from "./registry.ts";
import type { HistoryEntry, State } from "./types.ts";

/** The run's history up to this step. */
export async function historyOf(head: State): Promise<HistoryEntry[]> {
  const { history } = await api.get<{ history: HistoryEntry[] }>(`/runs/${head.id}/history`);
  return history.filter((entry) => entry.step <= head.step);
}

/** The history after a single step on from step `from`. It asks the server only for what a State lacks. */
export async function extended(history: HistoryEntry[], from: number, head: State): Promise<HistoryEntry[]> {
  if ((await loadMethod(head.method)).series) return await historyOf(head);
  const { step, iteration, phase, J } = head;
  const kept = history.filter((entry) => entry.step <= from);
  return step > from ? [...kept, { step, iteration, phase, J }] : kept;
}
