import { api } from "../core/api.ts";
import type { HistoryEntry, Phase, Schema, State } from "../core/types.ts";
import { loadMethod } from "./feature.tsx";

/** The phases at which a stretch of a run may begin. */
const OPENERS: Record<"start" | "settings" | "edit", Phase[]> = {
  start: ["init"],
  // After new settings J may be in other units.
  settings: ["init", "settings"],
  // One unbroken descent.
  edit: ["init", "settings", "points"],
};

/** The steps around this one, from the last start (or change of settings, or any edit) up to the next. */
export function stretchOf<Entry extends { step: number; phase: Phase; next?: unknown }>(
  history: Entry[],
  step: number,
  since: keyof typeof OPENERS = "settings",
): Entry[] {
  const opens = ({ phase, next }: Entry) => OPENERS[since].includes(phase) || next === "init";
  const first = history.findLastIndex((entry) => opens(entry) && entry.step <= step);
  const end = history.findIndex((entry) => opens(entry) && entry.step > step);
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
