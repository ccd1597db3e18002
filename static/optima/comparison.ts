/** Two runs that play in step. Both are trials, which the server computes and does not store. */

import { computed } from "@preact/signals";
import { clusterFrame } from "../clustering/frame.ts";
import { api, ApiError, type StreamOptions } from "../core/api.ts";
import type { HistoryEntry, Schema, State } from "../core/types.ts";
import { Viewport } from "../plot/view.ts";
import { stretchOf } from "../run/history.ts";
import { Player } from "../run/player.ts";
import { Session } from "../run/session.ts";

/** The descent that a step of a run belongs to, perhaps with other settings and a new start. */
export interface Entrant {
  title: string;
  run: string;
  /** By default the newest. */
  step?: number;
  settings?: object;
  start?: { start: string; seed: number };
}

export interface Side {
  entrant: Entrant;
  /** The step of the entrant's run that it begins at. */
  from: number;
  session: Session;
  /** Its first and last steps. */
  first: State;
  last: State;
}

/** Where the descent that this step belongs to began. An Escape is a new beginning, not the start's doing. */
export function beginningOf(history: HistoryEntry[], step: number): HistoryEntry | undefined {
  const stretch = stretchOf(history, step, "edit");
  return stretch.findLast((entry) => entry.phase === "escape" && entry.step <= step) ?? stretch[0];
}

/** It only looks at steps, even where a trial was cut short before it stopped. */
class TrialSession extends Session {
  override readonly canStep = computed(() => (this.state.value?.step ?? 0) < (this.head.value?.step ?? 0));
}

export class Lockstep extends Player {
  constructor(readonly sides: Side[]) {
    super(sides.map(({ session }) => session));
  }

  get position(): number {
    return Math.max(...this.sessions.map((session) => session.state.value!.step));
  }
}

async function sideOf(entrant: Entrant, session: Session, stream: StreamOptions): Promise<Side> {
  const { run, settings, start } = entrant;
  const step = entrant.step ?? (await api.get<State>(`/runs/${run}`)).step;
  const { history } = await api.get<Schema["History"]>(`/runs/${run}/history`);
  const from = beginningOf(history, step)?.step ?? 0;
  const last = await api.stream<State>(`/runs/${run}/trial`, { step: from, settings, ...start }, stream);
  const first = await session.open(last, { step: 0 });
  if (!first) throw new ApiError("A run could not be loaded.", 0);
  return { entrant, from, session, first, last };
}

/** Runs that were given their points separately have different versions, even if the points are the same. */
function haveSameData(one: Side, other: Side): boolean {
  if (one.first.data_version === other.first.data_version) return true;
  const [a, b] = [one, other].map(({ session }) => clusterFrame(session)?.cloud);
  return !!a && !!b && `${one.first.columns}` === `${other.first.columns}` && a.x.length === b.x.length &&
    a.x.every((x, row) => Object.is(x, b.x[row]) && Object.is(a.y[row], b.y[row]));
}

/** Takes both to their ends, and shows them at their starts. */
export async function compare(page: Session, entrants: Entrant[], stream: StreamOptions): Promise<Lockstep> {
  const viewport = new Viewport();
  const sides: Side[] = [];
  for (const entrant of entrants) {
    const session = new TrialSession(viewport);
    session.axes.value = page.axes.peek();
    session.hidden.value = page.hidden.peek();
    sides.push(await sideOf(entrant, session, stream));
  }
  if (!haveSameData(sides[0], sides[1])) {
    throw new ApiError("That run clusters other data. Choose one with the same points.", 422);
  }
  return new Lockstep(sides);
}

/** Stores a side as a run of its own, and shows that in the page. */
export async function carryOn(page: Session, { entrant, from, session }: Side): Promise<void> {
  let run = await api.post<State>(`/runs/${entrant.run}/fork`, { step: from, ...entrant.settings });
  if (entrant.start || run.next === "init") run = await api.post(`/runs/${run.id}/init`, entrant.start);
  const step = run.step + session.state.value!.step;
  await page.open(await api.post<State>(`/runs/${run.id}/converge`), { step, keepView: true });
}
