/**
 * Undo and redo. While nobody else has written to the run, both just move its newest step. After that a rewind
 * would drop the others' work, so undo sends the opposite change, and redo the change itself again.
 */

import { computed, type Signal, signal } from "@preact/signals";
import { api, refused } from "../core/api.ts";
import type { State } from "../core/types.ts";
import { type Call, outdated, type WriteOptions, type Writer } from "./writer.ts";

/** Where a session was, with its writer's counts at the time. */
interface Place {
  head: State;
  shown: number;
  interruptions: number;
  additions: number;
}

interface Entry {
  /** Where taking this entry leads. */
  place: Place;
  /** What was sent, and what reverses it. Both are empty where one run took another's place. */
  calls: Set<Call>;
  opposite: Call[];
}

export type Send = (call: Call, options?: WriteOptions) => Promise<State>;

export class Undo {
  readonly #undos = signal<Entry[]>([]);
  readonly #redos = signal<Entry[]>([]);
  readonly canUndo = computed(() => this.#undos.value.length > 0);
  readonly canRedo = computed(() => this.#redos.value.length > 0);

  constructor(readonly writer: Writer) {}

  /** Records that `replace` puts another run on show. */
  async replacing(replace: () => Promise<State>): Promise<State> {
    const place = this.writer.cursor.head.value && this.#here();
    const state = await replace();
    if (place && place.head.id !== state.id) this.#record({ place, calls: new Set(), opposite: [] });
    return state;
  }

  /** Records all that `change` sends as one change. By default its opposite is to carry on from before it. */
  async changing(change: (send: Send) => Promise<State>, opposite?: Call): Promise<State> {
    const place = this.#here();
    const calls = new Set<Call>();
    let state: State | undefined;
    try {
      return state = await change((call, options) => this.writer.send(call, () => calls.add(call), options));
    } finally {
      const idle = state?.step === place.head.step && place.interruptions === this.writer.interruptions;
      opposite ??= { action: "settings", body: { from_step: place.shown } };
      if (calls.size && !idle) this.#record({ place, calls, opposite: [opposite] });
    }
  }

  undo(): Promise<State | null> {
    return this.#take(this.#undos, this.#redos);
  }

  redo(): Promise<State | null> {
    return this.#take(this.#redos, this.#undos);
  }

  async #take(from: Signal<Entry[]>, to: Signal<Entry[]>): Promise<State | null> {
    const entry = from.value.at(-1);
    if (!entry) return null;
    const { writer } = this;
    const { place } = entry;
    const left = this.#here();
    function taken() {
      if (from.value.at(-1) !== entry) return;
      from.value = from.value.slice(0, -1);
      to.value = [...to.value, { ...entry!, place: left }];
    }
    try {
      if (place.head.id !== left.head.id) {
        const state = await writer.adopt(await api.get(`/runs/${place.head.id}`), { step: place.shown });
        if (entry.calls.size) return await this.#take(from, to);
        taken();
        return state;
      }
      const redoing = from === this.#redos;
      if (place.interruptions === left.interruptions && (!redoing || place.additions === left.additions)) {
        return await writer.rewind(place.head, place.shown, taken);
      }
      await writer.cursor.show(left.head.step);
      for (const call of redoing ? entry.calls : entry.opposite) await writer.send(call, taken);
      return writer.cursor.state.value;
    } catch (error) {
      if (outdated(error)) {
        await writer.catchUp(Infinity);
        return await this.#take(from, to);
      }
      // An entry that will never work, such as a deleted run's, must not hide those under it.
      if (refused(error)) from.value = from.value.filter((other) => other !== entry);
      throw error;
    }
  }

  #here(): Place {
    const { head, cursor: { state }, interruptions, additions } = this.writer;
    return { head, shown: state.value!.step, interruptions, additions };
  }

  #record(entry: Entry): void {
    this.#undos.value = [...this.#undos.value, entry];
    this.#redos.value = [];
  }
}
