/** A scene's runs on show. They are frozen and already finished; the reader sees them a step at a time. */

import { batch, computed, effect, signal } from "@preact/signals";
import { editorOf } from "../clustering/editor.ts";
import { type Range, Viewport } from "../plot/view.ts";
import { Player, speed } from "../run/player.ts";
import { Session } from "../run/session.ts";
import { SPOILERS } from "../run/scene.ts";
import type { LessonScene } from "./library.ts";

const START = 1;

const union = (ranges: Range[]): Range => [Math.min(...ranges.flat()), Math.max(...ranges.flat())];

export class ScenePlayback {
  readonly viewport = new Viewport();
  readonly sessions: Session[];
  readonly player: Player;
  /** The furthest step of the scripted runs that the reader has seen. */
  readonly reached = signal(START);
  /** Set for good once every scripted run has been seen to its end. */
  readonly finished = signal(false);
  /** Whether the reader has changed a run, and so is looking at a copy that the text is not about. */
  readonly strayed = computed(() => this.sessions.some((session) => !this.isScripted(session)));

  constructor(readonly scene: LessonScene) {
    this.sessions = scene.runs.map(() => new Session(this.viewport));
    this.player = new Player(this.sessions);
    for (const session of this.sessions) {
      session.hidden.value = SPOILERS;
      editorOf(session).tool.value = "pan";
      editorOf(session).marked.value = scene.mark ?? null;
    }
  }

  isScripted(session: Session): boolean {
    const id = session.id.value;
    return id === null || id === this.scene.runs[this.sessions.indexOf(session)];
  }

  /** Opens the runs and watches them, until the returned function is called. */
  begin(): () => void {
    const usual = speed.peek();
    speed.value = this.scene.speed;
    const stop = effect(() => this.#watch());
    this.open();
    return () => {
      stop();
      this.player.pause();
      speed.value = usual;
    };
  }

  /** Shows the scripted runs, whatever was on show. */
  async open(step = START): Promise<void> {
    this.player.pause();
    await Promise.all(this.sessions.map((session, index) => session.open(this.scene.runs[index], { step })));
    this.fit();
  }

  look(step: number): Promise<unknown> {
    return this.strayed.peek() ? this.open(step) : this.player.seek(step);
  }

  async play(): Promise<void> {
    if (this.strayed.peek()) await this.open();
    await this.player.play();
  }

  /** One window for all the runs, so that they can be compared by eye. */
  fit(): void {
    const homes = this.sessions.flatMap(({ frame }) => frame.peek()?.method.home(frame.peek()!) ?? []);
    if (!homes.length) return;
    const [x, y] = (["x", "y"] as const).map((axis) => union(homes.map((home) => home[axis])));
    this.viewport.fit({ ...homes[0], x, y, ...this.scene.window });
  }

  #watch(): void {
    const steps = this.sessions.map(({ state }) => state.value?.step ?? 0);
    if (this.strayed.value) return;
    const atEnd = this.sessions.every(({ head }, index) => steps[index] === head.value?.step);
    batch(() => {
      this.reached.value = Math.max(this.reached.peek(), ...steps);
      if (!atEnd) return;
      this.finished.value = true;
      // A run that the lesson cut short could go on, but only if the reader asks again.
      this.player.pause();
    });
  }
}
