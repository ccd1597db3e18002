import type { HistoryEntry } from "../core/types.ts";
import type { Session } from "../run/session.ts";

/** The steps around the one on show, from the last of these phases up to just before the next. */
export function stretch(session: Session, phases: string[]): HistoryEntry[] {
  const { step } = session.state.value!;
  const history = session.history.value;
  const first = history.findLastIndex((entry) => phases.includes(entry.phase) && entry.step <= step);
  const end = history.findIndex((entry) => phases.includes(entry.phase) && entry.step > step);
  return history.slice(Math.max(first, 0), end < 0 ? undefined : end);
}
