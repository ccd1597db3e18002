/** What a descent picture shows besides the stored run: previews that follow the pointer and the window. */

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { api, reachable } from "../core/api.ts";
import { padded, type Range } from "../plot/view.ts";
import type { Frame } from "../run/method.ts";
import { perSession, type Session } from "../run/session.ts";
import { report } from "../ui/toasts.tsx";
import {
  type Basins,
  type DescentSettings,
  isPlane,
  type Preview,
  type Rule,
  type RuleSettings,
  settingsOf,
  stopsOf,
} from "./types.ts";

/** Settings and a start. */
export interface Plan {
  settings: DescentSettings;
  position: number[];
}

/** A competitor, as a change to the run's own settings. */
export interface Rival {
  title: string;
  colour: string;
  /** Whether it differs from a run with this rule. */
  races(rule: Rule): boolean;
  change(own: RuleSettings, stepSize: number): Partial<RuleSettings>;
}

const CURVE_POINTS = 400;
const CONTOUR_POINTS = 160;
const ROUGH_BASINS = 40;
const FINE_BASINS = { least: 96, most: 320, iterations: 3e6 };

/** The answer to the newest question, with one request in flight at a time, so that a drag never queues up. */
function answering<Question, Answer>(
  question: () => Question | null,
  ask: (question: Question) => Promise<Answer>,
): ReadonlySignal<Answer & { question: Question } | null> {
  const wanted = computed(() => JSON.stringify(reachable.value ? question() : null));
  const asked = signal("null");
  const busy = signal(false);
  const answer = signal<Answer & { question: Question } | null>(null);
  const ready = computed(() => busy.value || wanted.value === asked.value ? null : wanted.value);
  let stop = () => {};
  const follow = () =>
    stop = effect(() => {
      const text = ready.value;
      if (text === null) return;
      asked.value = text;
      const question: Question | null = JSON.parse(text);
      if (question === null) return;
      busy.value = true;
      ask(question)
        .then((found) => answer.value = { ...found, question }, report)
        .finally(() => busy.value = false);
    });
  // Only what is on show is kept up to date.
  return computed(() => answer.value, { watched: () => void follow(), unwatched: () => stop() });
}

/** The settings of a step, and the position from which they have applied. */
function planOf(frame: Frame | null): Plan | null {
  const stops = frame?.state.method === "descent" ? stopsOf(frame) : [];
  const from = stops.findLast((state) => state.phase !== "update") ?? stops[0];
  return from ? { settings: settingsOf(from), position: from.position } : null;
}

class Live {
  /** What the user is trying out with a slider or by dragging the start. Nothing of it is stored. */
  readonly draft = signal<Plan | null>(null);
  readonly rivals = signal<Rival[]>([]);
  readonly showBasins = signal(false);
  /** The dial's angle from the gradient in degrees, while the dial is on show. */
  readonly angle = signal<number | null>(null);
  readonly plan = computed(() => this.draft.value ?? planOf(this.session.frame.value));

  readonly #racers = computed(() => {
    const rule = this.plan.value?.settings.rule;
    return this.rivals.value.filter((rival) => rule && rival.races(rule));
  });

  /** What is on show, with a margin for panning. */
  readonly window = computed(() => {
    const [view, frame] = [this.session.viewport.view.value, this.session.frame.value];
    if (!view || frame?.state.method !== "descent") return null;
    const [x, y] = [view.x, view.y].map((scale) => padded(scale.domain() as Range, 0.06));
    return { x, y: isPlane(frame) ? y : null };
  });

  /** The whole path of the plan, and those of its rivals. */
  readonly ahead = answering(
    () => this.plan.value && { ...this.plan.value, rivals: this.#racers.value.map(({ title }) => title) },
    async ({ settings, position }) => {
      const racers = this.#racers.peek();
      const body = { ...settings, position, resolution: 0 };
      const own = await api.post<Preview>("/preview", body);
      if (!racers.length) return { ...own, racers };
      const { function: _, ...rule } = settings;
      const stepSize = own.start?.surrogate?.step_size ?? 1;
      const rivals = racers.map((rival) => ({ ...rule, ...rival.change(rule, stepSize) }));
      return { ...await api.post<Preview>("/preview", { ...body, rivals }), racers };
    },
  );

  readonly landscape = answering(
    () => {
      const window = this.window.value;
      return window && { function: settingsOf(this.session.state.value!).function, window };
    },
    (question) => {
      const resolution = question.window.y ? CONTOUR_POINTS : CURVE_POINTS;
      return api.post<Preview>("/preview", { ...question, resolution, max_iterations: 0 });
    },
  );

  readonly #basinsWanted = computed(() => {
    const [window, plan] = [this.window.value, this.plan.value];
    return this.showBasins.value && window && plan ? { ...plan.settings, window } : null;
  });

  readonly #roughBasins = answering(
    () => this.#basinsWanted.value,
    (body) =>
      api.post<Basins>("/preview/basins", {
        ...body,
        resolution: body.window.y ? ROUGH_BASINS : CURVE_POINTS,
      }),
  );

  readonly #fineBasins = answering(
    () => {
      const rough = this.#roughBasins.value?.question;
      const settled = !this.draft.value && same(rough, this.#basinsWanted.value);
      return settled && rough?.window.y ? rough : null;
    },
    (body) => {
      // The quicker the rule, the finer a map it can afford.
      const slowest = Math.max(1, ...this.#roughBasins.peek()!.iterations.flat());
      const affordable = Math.round(Math.sqrt(FINE_BASINS.iterations / slowest));
      const resolution = Math.max(FINE_BASINS.least, Math.min(FINE_BASINS.most, affordable));
      return api.post<Basins>("/preview/basins", { ...body, resolution });
    },
  );

  /** A rough map at once, and a fine one when the user holds still. */
  readonly basins = computed(() => {
    const [rough, fine] = [this.#roughBasins.value, this.#fineBasins.value];
    if (!rough || rough.question.function !== this.#basinsWanted.value?.function) return null;
    return same(fine?.question, rough.question) ? fine : rough;
  });

  constructor(readonly session: Session) {}

  /** The previewed paths, unless they belong to other settings than this frame's. */
  aheadOf(frame: Frame) {
    const ahead = this.ahead.value;
    const [shown, plan] = [ahead?.question, planOf(frame)];
    const fits = this.draft.value
      ? shown?.settings.function === plan?.settings.function
      : same([shown?.settings, shown?.position], [plan?.settings, plan?.position]);
    return fits ? ahead : null;
  }

  tryOut(settings: Partial<RuleSettings>, position?: number[]): Plan | null {
    const plan = this.plan.peek();
    this.session.player.pause();
    return this.draft.value = plan &&
      { settings: { ...plan.settings, ...settings }, position: position ?? plan.position };
  }

  /** Stores a change as a new start, and fits its first parabola so that the picture stays as it was tried. */
  async commit(settings: Partial<RuleSettings>, position?: number[]): Promise<void> {
    const { session } = this;
    const draft = this.tryOut(settings, position);
    const start = { position: position ?? draft?.position };
    const state = await session.write("init", Object.keys(settings).length ? { ...start, settings } : start);
    if (state && session.state.peek()?.phase === "init") await session.step();
    if (this.draft.peek() === draft) this.draft.value = null;
  }
}

const same = (first: unknown, second: unknown) => JSON.stringify(first) === JSON.stringify(second);

export const live = perSession((session) => new Live(session));
