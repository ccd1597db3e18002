import { api, ApiError } from "../core/api.ts";
import type { Schema, State } from "../core/types.ts";

/** The States of one run that have been seen, so that looking back seldom needs the server. */
export class Steps {
  #states = new Map<number, State>();

  constructor(readonly id: string) {}

  /** Records the run's newest step, which followed on from step `from`. */
  advance(from: number, state: State): void {
    for (const step of this.#states.keys()) if (step > from) this.#states.delete(step);
    this.#states.set(state.step, state);
  }

  /** Steps `first` to `last`, inclusive. */
  async range(first: number, last: number): Promise<State[]> {
    const wanted = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    const missing = wanted.filter((step) => !this.#states.has(step));
    // An answer may stop short of `last`.
    for (let from = missing[0]; from <= missing.at(-1)!;) {
      const query = { first: from, last: missing.at(-1) };
      const { states } = await api.get<Schema["States"]>(`/runs/${this.id}/states`, query);
      if (!states.length) throw new ApiError(`The run no longer has step ${from}.`, 409);
      for (const state of states as State[]) this.#states.set(state.step, state);
      from = states.at(-1)!.step + 1;
    }
    return wanted.flatMap((step) => this.#states.get(step) ?? []);
  }

  async at(step: number): Promise<State> {
    return (await this.range(step, step))[0];
  }
}
