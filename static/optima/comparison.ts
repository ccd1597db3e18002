/** Two runs that play in step. Both are forks that last only as long as the comparison. */

import { api, ApiError, apiUrl, type StreamOptions } from "../core/api.ts";
import type { Schema, State } from "../core/types.ts";
import { Viewport } from "../plot/view.ts";
import { Player } from "../run/player.ts";
import { Session } from "../run/session.ts";

/** A run from one of its steps on, perhaps with other settings and a new start. */
export interface Entrant {
  title: string;
  run: string;
  /** By default the newest. */
  step?: number;
  settings?: object;
  start?: object;
}

export interface Side {
  title: string;
  session: Session;
  /** Its first and last steps. */
  first: State;
  last: State;
}

const BREAKS = ["init", "points", "settings"];

/** The unbroken descent that a step belongs to. */
async function stretchOf(run: string, step?: number): Promise<[number, number]> {
  const { history } = await api.get<Schema["History"]>(`/runs/${run}/history`);
  const breaks = history.filter(({ phase }) => BREAKS.includes(phase)).map((entry) => entry.step);
  const at = step ?? (await api.get<State>(`/runs/${run}`)).step;
  return [
    breaks.findLast((each) => each <= at) ?? 0,
    (breaks.find((each) => each > at) ?? history.length + 1) - 1,
  ];
}

/** Counts steps from each side's own first. */
class Lockstep extends Player {
  constructor(readonly sides: Side[]) {
    super(sides.map(({ session }) => session));
  }

  get position(): number {
    return Math.max(...this.sides.map(({ session, first }) => session.state.value!.step - first.step));
  }

  override seek(position: number): Promise<unknown> {
    this.pause();
    return Promise.all(
      this.sides.map(({ session, first }) => session.look(first.step + Math.max(0, position))),
    );
  }

  override back(): Promise<unknown> {
    return this.seek(this.position - 1);
  }

  override reset(): Promise<unknown> {
    return this.seek(0);
  }
}

export class Comparison {
  player: Lockstep | null = null;
  #forks = new Set<string>();
  #ready: Promise<unknown> = Promise.resolve();

  /** Runs both to their ends, and shows them at their starts. */
  prepare(page: Session, entrants: Entrant[], stream: StreamOptions): Promise<Comparison> {
    addEventListener("pagehide", this.#drop);
    const ready = this.#prepare(page, entrants, stream);
    this.#ready = ready.catch(() => {});
    return ready;
  }

  /** Spares a side's run, and gives its id. */
  keep({ last }: Side): string {
    this.#forks.delete(last.id);
    return last.id;
  }

  /** Deletes the runs, once nothing is reading them. */
  async dispose(): Promise<void> {
    await this.#ready;
    await this.player?.reset();
    removeEventListener("pagehide", this.#drop);
    this.#drop();
  }

  #drop = () => {
    for (const id of this.#forks) {
      fetch(apiUrl(`/runs/${id}`), { method: "DELETE", keepalive: true }).catch(() => {});
    }
    this.#forks.clear();
  };

  async #prepare(page: Session, entrants: Entrant[], stream: StreamOptions): Promise<Comparison> {
    const viewport = new Viewport();
    const sides: Side[] = [];
    for (const entrant of entrants) {
      const [first, last] = await this.#descend(entrant, stream);
      const { columns, rows } = sides[0]?.first ?? first;
      if (rows !== first.rows || `${columns}` !== `${first.columns}`) {
        throw new ApiError("That run clusters other data. Choose one with the same rows and columns.", 422);
      }
      const session = new Session(viewport);
      session.axes.value = page.axes.peek();
      session.hidden.value = page.hidden.peek();
      if (!await session.open(last, { step: first.step })) {
        throw new ApiError("A run could not be loaded.", 0);
      }
      sides.push({ title: entrant.title, session, first, last });
    }
    this.player = new Lockstep(sides);
    return this;
  }

  async #descend({ run, step, settings, start }: Entrant, stream: StreamOptions): Promise<[State, State]> {
    const [from, to] = await stretchOf(run, step);
    const changed = settings ?? start;
    // Never aborted, or the fork's id would be lost.
    const fork = await api.post<State>(`/runs/${run}/fork`, { step: changed ? from : to, ...settings });
    this.#forks.add(fork.id);
    const path = `/runs/${fork.id}`;
    let first = changed ? fork : await api.get<State>(path, { step: from });
    if (start || first.next === "init") first = await api.post(`${path}/init`, start, stream.signal);
    return [first, await api.stream<State>(`${path}/converge`, {}, stream)];
  }
}
