import { batch, computed, effect, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api, PATIENCE_MS, refused, sleep, type StreamOptions, warmingUp } from "../core/api.ts";
import type { HistoryEntry, State } from "../core/types.ts";
import type { Interaction } from "../plot/gestures.ts";
import { Viewport } from "../plot/view.ts";
import { report, toast } from "../ui/toasts.tsx";
import { loadMethod } from "./feature.tsx";
import { follow } from "./follow.ts";
import { extended, historyOf } from "./history.ts";
import type { Frame } from "./method.ts";
import { Player } from "./player.ts";
import { Steps } from "./steps.ts";

/** Two columns by name, or the first two principal components. */
export type Axes = { x: string; y: string } | "pca";

export const randomSeed = () => Math.floor(Math.random() * 1e6);

export interface OpenOptions {
  /** The step to show; by default the newest. */
  step?: number;
  /** Leave the plot's window where it is. */
  keepView?: boolean;
}

export interface WriteOptions extends StreamOptions {
  /** Keep the step on show where it is, so that the new steps can be played. */
  stay?: boolean;
}

/** A request body, or a function that makes it from the step on show when the request's turn comes. */
type Body = object | ((state: State) => object);

/**
 * One run on show. Its actions queue up and run one at a time. None of them rejects: a failure is shown
 * to the user, and the action resolves to null.
 */
export class Session {
  /** The step on show, with all that its picture needs. */
  readonly frame = signal<Frame | null>(null);
  readonly state = computed(() => this.frame.value?.state ?? null);
  /** The run's newest step, which is later than `state` while the user looks back. */
  readonly head = signal<State | null>(null);
  readonly id = computed(() => this.head.value?.id ?? null);
  readonly history = signal<HistoryEntry[]>([]);
  /** The kind of start that the next `init` asks for; null for the method's first. */
  readonly start = signal<string | null>(null);
  /** What to plot when there are more than two columns. */
  readonly axes = signal<Axes>("pca");
  /** The titles of the layers that are switched off. */
  readonly hidden = signal<string[]>([]);
  /** Takes the place of the method's own clicks and drags on the plot. */
  readonly interaction = signal<Interaction | null>(null);
  /** The runs that it has created, with what from, or has written to. */
  readonly own = new Map<string, object>();
  readonly player: Player = new Player([this]);

  readonly #waiting = signal(0);
  readonly busy = computed(() => this.#waiting.value > 0);
  readonly #undos = signal<{ id: string; step: number }[]>([]);
  readonly canUndo = computed(() => this.#undos.value.length > 0);
  readonly obstacle = computed(() => {
    const frame = this.frame.value;
    return frame?.method.obstacle?.(frame.state) ?? null;
  });
  readonly canStep = computed(() => {
    const state = this.state.value;
    if (!state) return false;
    return state.step < this.head.value!.step || (state.next !== null && !this.obstacle.value);
  });

  #queue: Promise<unknown> = Promise.resolve();
  #steps = new Steps("");
  #sought = 0;

  /** Sessions that share a viewport pan and zoom together. */
  constructor(readonly viewport = new Viewport()) {}

  /** Follows changes that others make to the run, until the returned function is called. */
  connect(): () => void {
    const stop = effect(() => {
      const id = this.id.value;
      if (!id) return;
      return follow(id, {
        // If the run is rewound or deleted while it is being read, another event is on its way.
        changed: (revision) =>
          this.#enqueue(() =>
            this.#catchUp(id, revision).catch((error) => refused(error) ? null : Promise.reject(error))
          ),
        deleted: () => toast("This run has been deleted from the server."),
      });
    });
    return () => {
      stop();
      this.player.pause();
    };
  }

  /** Shows an existing run, given by its id or its newest State. */
  open(run: string | State, options: OpenOptions = {}): Promise<State | null> {
    return this.#replace(async () => typeof run === "string" ? await api.get(`/runs/${run}`) : run, options);
  }

  /** Creates a run and shows it. Unless `start` is false it is also started, from `start` if given. */
  create(settings: object, start?: object | false, options: OpenOptions = {}): Promise<State | null> {
    return this.#replace(async () => {
      const state = await api.post<State>("/runs", settings);
      this.own.set(state.id, settings);
      if (start === false || (await loadMethod(state.method)).obstacle?.(state)) return state;
      const started = api.post<State>(`/runs/${state.id}/init`, start ?? await this.#startOf(state));
      // The points can be looked at while a first start compiles.
      if (warmingUp(state.method) && await Promise.race([started, sleep(PATIENCE_MS)]) === undefined) {
        await this.#adopt(state, options);
      }
      return await started;
    }, options);
  }

  /** Takes the next half-step, or shows it if the run has taken it already. */
  step(): Promise<State | null> {
    return this.#enqueue(async () => {
      const state = this.state.value;
      if (!state || !this.canStep.value) return null;
      if (state.step < this.head.value!.step) return await this.#show(state.step + 1);
      if (state.next !== "init") return await this.#write("step", {});
      return await this.#write("init", await this.#startOf(state));
    });
  }

  /** Shows another step and changes nothing. Of several looks that are waiting, only the last is taken. */
  look(step: number): Promise<State | null> {
    this.#sought = step;
    return this.#enqueue(async () => {
      const target = Math.max(0, Math.min(step, this.head.value?.step ?? 0));
      return step !== this.#sought || target === this.state.value?.step ? null : await this.#show(target);
    });
  }

  back(): Promise<State | null> {
    return this.#enqueue(async () =>
      this.state.value?.step ? await this.#show(this.state.value.step - 1) : null
    );
  }

  /**
   * POSTs to the run, as in `write("settings", { k: 4 })`, carrying on from the step on show. It can be
   * undone. With `stream`, the request reports its progress and can be aborted.
   */
  write(action: string, body: Body = {}, stream?: WriteOptions): Promise<State | null> {
    return this.#edit((state) =>
      this.#write(action, typeof body === "function" ? body(state) : body, stream)
    );
  }

  /** Changes settings, and starts again at once if they call for it. */
  configure(settings: Body): Promise<State | null> {
    return this.#edit(async (shown) => {
      const state = await this.#write(
        "settings",
        typeof settings === "function" ? settings(shown) : settings,
      );
      if (state.next !== "init" || this.obstacle.value) return state;
      return await this.#write("init", await this.#startOf(state));
    });
  }

  /** Starts again with a fresh seed. */
  restart(): Promise<State | null> {
    const seed = randomSeed();
    return this.#edit(async (state) => await this.#write("init", { ...await this.#startOf(state), seed }));
  }

  undo(): Promise<State | null> {
    this.player.pause();
    return this.#enqueue(async () => {
      const mark = this.#undos.value.at(-1);
      if (!mark) return null;
      this.#undos.value = this.#undos.value.slice(0, -1);
      if (mark.id !== this.id.value) {
        return await this.#adopt(await api.get(`/runs/${mark.id}`), { step: mark.step });
      }
      const state = await api.post<State>(`/runs/${mark.id}/rewind`, { step: mark.step });
      return await this.#advance(state.step, state);
    });
  }

  /** Reads the run again from the server. */
  refresh(): Promise<State | null> {
    return this.#enqueue(() => this.#catchUp(this.id.value!, Infinity));
  }

  /** Plots other axes. */
  project(axes: Axes): Promise<State | null> {
    return this.#enqueue(() => {
      this.axes.value = axes;
      return this.#show(this.state.value!.step);
    });
  }

  /** Brings the whole picture into view. */
  fit(): void {
    const frame = this.frame.peek();
    if (frame) this.viewport.fit(frame.method.home(frame));
  }

  /** Loads any step's frame without showing it. Unlike the actions, this rejects on failure. */
  frameAt(step: number): Promise<Frame> {
    return this.#load(this.#steps, step);
  }

  #enqueue(job: () => Promise<State | null>): Promise<State | null> {
    this.#waiting.value = this.#waiting.peek() + 1;
    const done = this.#queue.then(job).catch((error) => {
      report(error);
      return null;
    }).finally(() => this.#waiting.value--);
    this.#queue = done;
    return done;
  }

  /** Queues a change that stops the play loop and can be undone. */
  #edit(change: (state: State) => Promise<State>): Promise<State | null> {
    this.player.pause();
    return this.#enqueue(async () => {
      const from = this.state.value;
      if (!from) return null;
      const state = await change(from);
      if (state.step !== from.step) {
        this.#undos.value = [...this.#undos.value, { id: state.id, step: from.step }];
      }
      return state;
    });
  }

  #replace(find: () => Promise<State>, options: OpenOptions): Promise<State | null> {
    this.player.pause();
    return this.#enqueue(async () => {
      const from = this.state.value;
      const state = await this.#adopt(await find(), options);
      if (from && from.id !== state.id) {
        this.#undos.value = [...this.#undos.value, { id: from.id, step: from.step }];
      }
      return state;
    });
  }

  async #startOf(state: State): Promise<object> {
    const starts = Object.keys((await loadMethod(state.method)).starts ?? {});
    return { start: starts.find((name) => name === this.start.value) ?? starts[0] };
  }

  async #write(action: string, body: object, stream?: WriteOptions): Promise<State> {
    const { step } = this.state.value!;
    let head = this.head.value!;
    if (head.frozen) {
      head = await api.post<State>(`/runs/${head.id}/fork`, { step });
      await this.#adopt(head, { keepView: true });
    } else if (step !== head.step) {
      head = await api.post<State>(`/runs/${head.id}/rewind`, { step });
      this.#undos.value = this.#undos.value.filter((mark) => mark.id !== head.id || mark.step < step);
    }
    if (!this.own.has(head.id)) this.own.set(head.id, {});
    const path = `/runs/${head.id}/${action}`;
    try {
      const state = await (stream ? api.stream<State>(path, body, stream) : api.post<State>(path, body));
      // A gap in the revisions means that someone else has changed the run too.
      return await this.#advance(
        state.revision > head.revision + 1 ? -1 : step,
        state,
        stream?.stay ? step : state.step,
      );
    } catch (error) {
      // A refused edit must not cost the user the steps that were rewound for it.
      const last = this.head.value!;
      if (head.step !== last.step && refused(error)) {
        this.head.value = await api.post(`/runs/${head.id}/rewind`, { step: last.step });
      }
      throw error;
    }
  }

  async #catchUp(id: string, revision: number): Promise<State | null> {
    const head = this.head.value!;
    if (id !== head.id || revision <= head.revision) return null;
    const shown = this.state.value!;
    const state = await api.get<State>(`/runs/${id}`);
    const step = shown.step < head.step ? Math.min(shown.step, state.step) : state.step;
    return await this.#adopt(state, { step, keepView: state.data_version === head.data_version });
  }

  /** Takes on a run of which nothing is known yet. */
  async #adopt(head: State, { step = head.step, keepView }: OpenOptions): Promise<State> {
    const steps = new Steps(head.id);
    steps.advance(-1, head);
    const [frame, history] = await Promise.all([
      this.#load(steps, Math.min(step, head.step), true),
      historyOf(head),
    ]);
    this.#steps = steps;
    batch(() => {
      this.history.value = history;
      this.head.value = head;
      this.#present(frame, !keepView);
    });
    return frame.state;
  }

  /** Takes on a newest step that follows from step `from`. */
  async #advance(from: number, head: State, shown = head.step): Promise<State> {
    this.#steps.advance(from, head);
    const [frame, history] = await Promise.all([
      this.#load(this.#steps, shown, from < 0),
      from < 0 || head.step > from + 1 ? historyOf(head) : extended(this.history.value, from, head),
    ]);
    batch(() => {
      this.history.value = history;
      this.head.value = head;
      this.#present(frame);
    });
    return head;
  }

  async #show(step: number): Promise<State> {
    const frame = await this.frameAt(step);
    this.#present(frame);
    return frame.state;
  }

  #present(frame: Frame, refit = false): void {
    const planeOf = (frame: Frame | null) => frame?.method.plane?.(frame);
    const plane = planeOf(this.frame.value);
    batch(() => {
      this.frame.value = frame;
      if (refit || plane !== planeOf(frame)) this.fit();
    });
  }

  /** `afresh` says that the step on show may no longer be part of the run. */
  async #load(steps: Steps, step: number, afresh = false): Promise<Frame> {
    const state = await steps.at(step);
    const method = await loadMethod(state.method);
    const shown = this.frame.peek();
    const follows = !afresh && shown?.state.id === state.id && shown.state.step === step - 1;
    const [rows, recent] = await Promise.all([
      method.load(state, this, shown, follows),
      steps.range(Math.max(0, step - method.memory(state)), step),
    ]);
    const start = recent.findLastIndex((earlier) => earlier.phase === "init" || earlier.next === "init");
    return { ...rows, method, state, before: recent.at(-2) ?? null, path: recent.slice(Math.max(start, 0)) };
  }
}

/** A session that follows its run for as long as the component is mounted. */
export function useSession(viewport?: Viewport): Session {
  const session = useMemo(() => new Session(viewport), []);
  useEffect(() => session.connect(), []);
  return session;
}

/** Gives each session a value of its own, for a feature's state. */
export function perSession<T>(make: (session: Session) => T): (session: Session) => T {
  const values = new WeakMap<Session, T>();
  return (session) => {
    if (!values.has(session)) values.set(session, make(session));
    return values.get(session)!;
  };
}
