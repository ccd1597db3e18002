import { signal } from "@preact/signals";
import { replaying, sleep } from "../core/api.ts";
import { stretchOf } from "./history.ts";
import type { Session } from "./session.ts";

export const SPEEDS = [0.5, 1, 2, 4, 16];

const BEAT_MS = 600;

/** How many times the usual pace every player keeps. */
export const speed = signal(1);

/** How long a move takes to glide; at high speeds it must be over before the next step. */
export const glideMs = () => Math.min(320, 0.8 * BEAT_MS / speed.peek());

/** Plays one session, or several in lockstep. */
export class Player {
  readonly playing = signal(false);
  #generation = 0;

  constructor(readonly sessions: Session[]) {}

  get canStep(): boolean {
    return this.sessions.some((session) => session.canStep.value);
  }

  /** The session that has got furthest, which speaks for them all. */
  get leader(): Session {
    const step = (session: Session) => session.state.value?.step ?? -1;
    const moving = this.sessions.find((session) => session.canStep.value);
    return moving ?? this.sessions.reduce((best, session) => step(session) > step(best) ? session : best);
  }

  /** Resolves when the run has stopped or been paused. A finished run plays again from its start. */
  async play(): Promise<void> {
    const replay = this.sessions.every((session) =>
      !session.busy.value && (replaying() ? !session.canStep.value : session.state.value?.next === null)
    );
    if (replay) this.reset();
    const generation = ++this.#generation;
    const current = () => generation === this.#generation;
    const beat = () => sleep(BEAT_MS / speed.value);
    this.playing.value = true;
    if (replay) await beat();
    while (current()) {
      const rest = beat();
      const moved = await Promise.all(this.sessions.map((session) => session.step()));
      if (!moved.some(Boolean) || !this.canStep) break;
      await rest;
    }
    if (current()) this.playing.value = false;
  }

  pause(): void {
    this.#generation++;
    this.playing.value = false;
  }

  toggle(): void {
    if (this.playing.value) this.pause();
    else this.play();
  }

  step(): Promise<unknown> {
    return this.#each((session) => session.step());
  }

  /** Runs that stopped early wait for the others to come back to them. */
  back(): Promise<unknown> {
    const furthest = Math.max(...this.sessions.map((session) => session.state.value?.step ?? 0));
    return this.#each((session) => session.state.value?.step === furthest && session.back());
  }

  seek(step: number): Promise<unknown> {
    return this.#each((session) => session.look(step));
  }

  /** Looks back at the latest start or change of settings. */
  reset(): Promise<unknown> {
    return this.#each((session) => {
      const [start] = stretchOf(session.history.value, session.state.value?.step ?? 0);
      return start && session.look(start.step);
    });
  }

  #each(action: (session: Session) => unknown): Promise<unknown> {
    this.pause();
    return Promise.all(this.sessions.map(action));
  }
}
