import { batch, computed, signal } from "@preact/signals";
import type { HistoryEntry, State } from "../core/types.ts";
import type { View } from "../plot/view.ts";
import { loadMethod } from "./feature.tsx";
import { extended, historyOf, stretchOf } from "./history.ts";
import type { Frame } from "./method.ts";
import type { Session } from "./session.ts";
import { Steps } from "./steps.ts";

export interface OpenOptions {
  /** The step to show; by default the newest. */
  step?: number;
  /** Leave the plot's window where it is. */
  keepView?: boolean;
}

function inView(view: View | null, [x, y]: number[]): boolean {
  const within = (pixel: number, length: number) => pixel >= 0 && pixel <= length;
  return !view || (within(view.x(x), view.width) && within(view.y(y), view.height));
}

/** A run's history and the step on show. It only reads, and what it shows changes all at once or not at all. */
export class Cursor {
  readonly frame = signal<Frame | null>(null);
  readonly state = computed(() => this.frame.value?.state ?? null);
  readonly head = signal<State | null>(null);
  readonly history = signal<HistoryEntry[]>([]);
  #steps = new Steps("");

  constructor(readonly session: Session) {}

  /** Takes on a run of which nothing is known yet. */
  async adopt(head: State, { step = head.step, keepView }: OpenOptions): Promise<State> {
    const steps = new Steps(head.id);
    steps.advance(-1, head);
    const [frame, history] = await Promise.all([
      this.#load(steps, Math.min(step, head.step)),
      historyOf(head),
    ]);
    this.#steps = steps;
    return this.#present(frame, head, history, !keepView);
  }

  /** Takes on a newest step that was reached from the one known, forwards or back, with nothing else changed. */
  async advance(head: State, shown = head.step): Promise<State> {
    const from = Math.min(this.head.value!.step, head.step);
    this.#steps.advance(from, head);
    const [frame, history] = await Promise.all([
      this.frameAt(shown),
      extended(this.history.value, from, head),
    ]);
    return this.#present(frame, head, history);
  }

  async show(step: number): Promise<State> {
    return this.#present(await this.frameAt(step), this.head.value!, this.history.value);
  }

  frameAt(step: number): Promise<Frame> {
    return this.#load(this.#steps, step);
  }

  async newest(): Promise<Frame> {
    const { step } = this.head.value!;
    return this.state.value!.step === step ? this.frame.value! : await this.frameAt(step);
  }

  #present(frame: Frame, head: State, history: HistoryEntry[], refit = false): State {
    const [before, after] = [this.frame.value, frame].map((each) => each?.method.plane?.(each));
    const [init] = stretchOf(history, frame.state.step, "start");
    const [initBefore] = stretchOf(this.history.value, this.state.value?.step ?? 0, "start");
    const restarted = init?.step !== initBefore?.step || frame.state.phase === "init";
    const hidden = restarted &&
      frame.method.focus?.(frame).some((at) => !inView(this.session.viewport.view.value, at));
    batch(() => {
      this.history.value = history;
      this.head.value = head;
      this.frame.value = { ...frame, start: init?.start };
      if (refit || hidden || before !== after) this.session.fit();
    });
    return frame.state;
  }

  async #load(steps: Steps, step: number): Promise<Frame> {
    const state = await steps.at(step);
    const method = await loadMethod(state.method);
    const shown = this.frame.peek();
    const follows = steps === this.#steps && shown?.state.step === step - 1;
    const [loaded, recent] = await Promise.all([
      method.load(state, this.session, shown, follows),
      steps.range(Math.max(0, step - method.memory(state)), step),
    ]);
    return {
      ...loaded,
      method,
      state,
      before: recent.at(-2) ?? null,
      path: stretchOf(recent, step, "start"),
    };
  }
}
