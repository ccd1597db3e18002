/** Showing the E-step under other settings: for a moment while σ is dragged, and for good after a change. */

import { signal } from "@preact/signals";
import { clusterFrame } from "../clustering/frame.ts";
import { loadBlend } from "../clustering/rows.ts";
import { api, sleep } from "../core/api.ts";
import type { State } from "../core/types.ts";
import { perSession, type Session } from "../run/session.ts";
import { report } from "../ui/index.ts";

/** A key press moves the thumb and lets go at once, and needs no preview. */
const HELD_MS = 40;

class Preview {
  /** The σ² under the thumb. */
  readonly variance = signal<number | null>(null);
  readonly colours = signal<Uint32Array | null>(null);
  #loading = false;
  #latest = 0;

  constructor(readonly session: Session) {}

  async show(variance: number): Promise<void> {
    this.session.player.pause();
    this.variance.value = variance;
    this.#latest++;
    if (this.#loading) return;
    this.#loading = true;
    await sleep(HELD_MS);
    let shown = null;
    while (this.variance.value !== null && this.variance.value !== shown) {
      shown = this.variance.value;
      const colours = await this.#coloursAt(shown).catch(report);
      if (colours && this.variance.value !== null) this.colours.value = colours;
    }
    this.#loading = false;
  }

  /** Changes the settings. Points that had colours are assigned again at once, and never go grey between. */
  async apply(settings: object): Promise<void> {
    const turn = ++this.#latest;
    this.colours.value ??= clusterFrame(this.session)!.colours;
    const assign = this.colours.value !== null || this.variance.value !== null;
    const state = await this.session.configure(settings);
    if (turn !== this.#latest) return;
    this.variance.value = null;
    if (assign && state?.next === "assign") await this.session.step();
    if (turn === this.#latest) this.colours.value = null;
  }

  /** Ends a drag that came back to where it began. */
  drop(): void {
    this.variance.value = this.colours.value = null;
  }

  /** The server does the E-step in a trial, so that a drag leaves no steps in the run. */
  async #coloursAt(variance: number): Promise<Uint32Array | null> {
    const { id, step, next } = this.session.state.value!;
    if (next === "init") return null;
    const trial = { step, settings: { variance }, half_steps: 1 };
    return await loadBlend(await api.post<State>(`/runs/${id}/trial`, trial));
  }
}

export const previewOf = perSession((session) => new Preview(session));
