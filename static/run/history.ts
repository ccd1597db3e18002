import { api } from "../core/api.ts";
import type { HistoryEntry, Schema, State } from "../core/types.ts";
import { loadMethod } from "./feature.tsx";

/** After a new start or new settings J may be in other units, so the run is charted in stretches. */
const opensStretch = ({ phase }: HistoryEntry) => phase === "init" || phase === "settings";

/** The stretch that a step belongs to. */
export function stretchOf(history: HistoryEntry[], step: number): HistoryEntry[] {
  const first = history.findLastIndex((entry) => opensStretch(entry) && entry.step <= step);
  const end = history.findIndex((entry) => opensStretch(entry) && entry.step > step);
  return history.slice(Math.max(first, 0), end < 0 ? undefined : end);
}

/** The run's history up to this step. */
export async function historyOf(head: State): Promise<HistoryEntry[]> {
  const { history } = await api.get<Schema["History"]>(`/runs/${head.id}/history`);
  return history.filter((entry) => entry.step <= head.step);
}

/** The history up to `head`, which follows from step `from`. It asks the server only for what a State lacks. */
export async function extended(history: HistoryEntry[], from: number, head: State): Promise<HistoryEntry[]> {
  const lacking = head.step > from + 1 || head.phase === "init" || (await loadMethod(head.method)).series;
  if (lacking) return await historyOf(head);
  const { step, iteration, phase, J } = head;
  const kept = history.filter((entry) => entry.step <= from);
  return step > from ? [...kept, { step, iteration, phase, J }] : kept;
}
