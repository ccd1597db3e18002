/** What a descent picture shows besides the stored run: previews that follow the pointer and the window. */

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { reachable } from "../core/api.ts";
import { padded, type Range } from "../plot/view.ts";
import type { Frame } from "../run/method.ts";
import { perSession, type Session } from "../run/session.ts";
import { report } from "../ui/toasts.tsx";
import { askBasins, askPreview, objectiveOf } from "./objective.ts";
import { inOwnUnits, isPlane, ruleOf, type RuleSettings, started } from "./types.ts";

/** A function, a rule and a start. */
export interface Plan {
  objective: string;
  settings: RuleSettings;
  position: number[];
}

/** A competitor, as a change to the run's own settings. */
export interface Rival {
  title: string;
  colour: string;
  /** Whether it differs from a run with this rule. */
  races(own: RuleSettings): boolean;
  change(own: RuleSettings, stepSize: number): Partial<RuleSettings>;
}

const CURVE_POINTS = 400;
const CONTOUR_POINTS = 160;
const ROUGH_BASINS = 40;
/** A start that is still moving after so many counts for the minimum that it is heading for. */
const BASIN_ITERATIONS = 300;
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

const descending = (frame: Frame | null): frame is Frame => frame !== null && "overview" in frame;

function planOf(frame: Frame | null): Plan | null {
  const state = descending(frame) && started(frame.state);
  return state
    ? { objective: objectiveOf(state)!, settings: ruleOf(state), position: state.start_position }
    : null;
}

class Live {
  /** What the user is trying out with a slider or by dragging the start. Nothing of it is stored. */
  readonly draft = signal<Plan | null>(null);
  readonly rivals = signal<Rival[]>([]);
  /** How many iterations the race's chart shows. */
  readonly span = signal("12");
  readonly showBasins = signal(false);
  /** The dial's angle from the gradient in degrees, while the dial is on show. */
  readonly angle = signal<number | null>(null);
  readonly plan = computed(() => this.draft.value ?? planOf(this.session.frame.value));

  /** Resolves once the latest change is stored. */
  committed = Promise.resolve();
  #commits = 0;

  readonly #racers = computed(() => {
    const own = this.plan.value?.settings;
    return this.rivals.value.filter((rival) => own && rival.races(own));
  });

  /** What is on show, with a margin for panning. */
  readonly window = computed(() => {
    const [view, frame] = [this.session.viewport.view.value, this.session.frame.value];
    if (!view || !descending(frame)) return null;
    const [x, y] = [view.x, view.y].map((scale) => padded(scale.domain() as Range, 0.06));
    return { x, y: isPlane(frame) ? y : null };
  });

  /** The whole path of the plan, and those of its rivals. */
  readonly ahead = answering(
    () => this.plan.value && { ...this.plan.value, rivals: this.#racers.value.map(({ title }) => title) },
    async ({ settings, position }) => {
      const [racers, state] = [this.#racers.peek(), this.#state];
      const body = { ...settings, position, resolution: 0 };
      const own = await askPreview(state, body);
      if (!racers.length) return { ...own, racers };
      const stepSize = own.start?.surrogate?.step_size ?? 1;
      const rivals = racers.map((rival) => ({ ...settings, ...rival.change(settings, stepSize) }));
      return { ...await askPreview(state, { ...body, rivals }), racers };
    },
  );

  readonly landscape = answering(
    () => {
      const window = this.window.value;
      const objective = window && objectiveOf(this.session.state.value!);
      return window && objective ? { objective, window } : null;
    },
    ({ window }) => {
      const resolution = window.y ? CONTOUR_POINTS : CURVE_POINTS;
      return askPreview(this.#state, { window, resolution, max_iterations: 0 });
    },
  );

  readonly #basinsWanted = computed(() => {
    const [window, plan] = [this.window.value, this.plan.value];
    return this.showBasins.value && window && plan
      ? { objective: plan.objective, settings: plan.settings, window }
      : null;
  });

  readonly #roughBasins = answering(
    () => this.#basinsWanted.value,
    ({ settings, window }) => this.#askBasins(settings, window, window.y ? ROUGH_BASINS : CURVE_POINTS),
  );

  readonly #fineBasins = answering(
    () => {
      const rough = this.#roughBasins.value?.question;
      const settled = !this.draft.value && same(rough, this.#basinsWanted.value);
      return settled && rough?.window.y ? rough : null;
    },
    ({ settings, window }) => {
      // The quicker the rule, the finer a map it can afford.
      const slowest = Math.max(1, ...this.#roughBasins.peek()!.iterations.flat());
      const affordable = Math.round(Math.sqrt(FINE_BASINS.iterations / slowest));
      const resolution = Math.max(FINE_BASINS.least, Math.min(FINE_BASINS.most, affordable));
      return this.#askBasins(settings, window, resolution);
    },
  );

  /** A rough map at once, and a fine one when the user holds still. Null while the map is of another rule. */
  readonly basins = computed(() => {
    const [rough, fine] = [this.#roughBasins.value, this.#fineBasins.value];
    const [wanted, drawn] = [this.#basinsWanted.value, rough?.question];
    if (!rough || !same([drawn?.objective, drawn?.settings], [wanted?.objective, wanted?.settings])) {
      return null;
    }
    return same(fine?.question, rough.question) ? fine : rough;
  });

  constructor(readonly session: Session) {}

  get #state() {
    return this.session.state.peek()!;
  }

  #askBasins(settings: RuleSettings, window: object, resolution: number) {
    return askBasins(this.#state, { ...settings, window, resolution, max_iterations: BASIN_ITERATIONS });
  }

  /** The previewed paths, unless they belong to other settings than this frame's. */
  aheadOf(frame: Frame) {
    const ahead = this.ahead.value;
    const [shown, plan] = [ahead?.question, planOf(frame)];
    const fits = shown?.objective === plan?.objective &&
      (this.draft.value || same([shown?.settings, shown?.position], [plan?.settings, plan?.position]));
    return fits ? ahead : null;
  }

  tryOut(settings: Partial<RuleSettings>, position?: number[]): Plan | null {
    const plan = this.plan.peek();
    this.session.player.pause();
    return this.draft.value = plan &&
      { ...plan, settings: { ...plan.settings, ...settings }, position: position ?? plan.position };
  }

  /** Stores a change as a new start, and fits its first parabola so that the picture stays as it was tried. */
  commit(settings: Partial<RuleSettings>, position?: number[]): Promise<void> {
    return this.committed = this.#commit(settings, position);
  }

  async #commit(settings: Partial<RuleSettings>, position?: number[]): Promise<void> {
    const { session } = this;
    const turn = ++this.#commits;
    const draft = this.tryOut(settings, position);
    const chosen = position ?? draft?.position;
    const start = { position: chosen && inOwnUnits(this.#state, chosen) };
    const state = await session.write("init", Object.keys(settings).length ? { ...start, settings } : start);
    // A step of an earlier change would queue behind the later one, and hop.
    if (state && turn === this.#commits && session.state.peek()?.phase === "init") await session.step();
    if (this.draft.peek() === draft) this.draft.value = null;
  }
}

const same = (first: unknown, second: unknown) => JSON.stringify(first) === JSON.stringify(second);

export const live = perSession((session) => new Live(session));
