/** Whether the student takes a run's steps, and the answer that is being put together. */

import { signal } from "@preact/signals";
import { BY_HAND, type Schema, type State } from "../core/types.ts";
import { perSession } from "../run/session.ts";

export type Table = Schema["AnswerTable"];

/** For each field of the answer, the cells of each line, by the line's index. A label is one cell. */
export type Draft = Partial<Record<Table["field"], string[][]>>;

export const turnOf = perSession(() => ({ active: signal(false), draft: signal<Draft>({}) }));

/** Whether the run has a start and is small enough. */
export function suitsHandWork(state: State): boolean {
  if (state.next === "init") return false;
  return !("k" in state.settings) ||
    (state.rows <= BY_HAND.rows && state.settings.k <= BY_HAND.k && state.columns.length <= BY_HAND.columns);
}

export const canBeTakenByHand = (state: State) => state.next !== null && suitsHandWork(state);

export function withCells(draft: Draft, field: Table["field"], index: number, cells: string[]): Draft {
  return { ...draft, [field]: Object.assign([...draft[field] ?? []], { [index]: cells }) };
}

/** The body of `check`. */
export function answerOf(draft: Draft, tables: Table[]): object {
  return Object.fromEntries(tables.map(({ field, lines, columns }) => {
    const rows = Array.from({ length: lines.at(-1)!.index + 1 }, (_, index) => draft[field]?.[index] ?? []);
    if (field === "labels") return [field, rows.map(([label]) => label ? +label : null)];
    const cells = rows.map((row) => columns.map((_, column) => row[column] ?? null));
    return [field, field === "position" ? cells[0] : cells];
  }));
}
