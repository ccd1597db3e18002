import { computed, effect, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api, PATIENCE_MS, refused, replaying, sleep, warmingUp } from "../core/api.ts";
import type { State } from "../core/types.ts";
import type { Interaction } from "../plot/gestures.ts";
import { Viewport } from "../plot/view.ts";
import { toast } from "../ui/toasts.tsx";
import { Cursor, type OpenOptions } from "./cursor.ts";
import { loadMethod } from "./feature.tsx";
import { follow } from "./follow.ts";
import type { Frame } from "./method.ts";
import { Player } from "./player.ts";
import { Queue } from "./queue.ts";
import { type Send, Undo } from "./undo.ts";
import { type PointEdit, type WriteOptions, Writer } from "./writer.ts";

/** Two columns by name, or the first two principal components. */
export type Axes = { x: string; y: string } | "pca";

/** The axes, if they are two of these columns. */
export const namedAxes = (axes: Axes, columns: string[]) =>
  axes !== "pca" && columns.includes(axes.x) && columns.includes(axes.y) ? axes : null;

export const randomSeed = () => Math.floor(Math.random() * 1e6);

/** A request body, or a function that makes it from the step on show when the request's turn comes. */
type Body = object | ((state: State) => object);

/**
 * One run on show. Its actions queue up and run one at a time. None of them rejects: a failure is shown
 * to the user, and the action resolves to null.
 */
export class Session {
  readonly #queue = new Queue();
  readonly #cursor: Cursor = new Cursor(this);
  readonly #writer = new Writer(this.#cursor);
  readonly #undo = new Undo(this.#writer);

  /** The step on show, with all that its picture needs. */
  readonly frame = this.#cursor.frame;
  readonly state = this.#cursor.state;
  /** The run's newest step, which is later than `state` while the user looks back. */
  readonly head = this.#cursor.head;
  readonly id = computed(() => this.head.value?.id ?? null);
  readonly history = this.#cursor.history;
  /** The kind of start that the user last chose. */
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

  readonly busy = this.#queue.busy;
  readonly canUndo = this.#undo.canUndo;
  readonly canRedo = this.#undo.canRedo;
  /** What stands in the way of a start, which is made on the newest points whatever step is on show. */
  readonly obstacle = computed(() => {
    const [frame, head] = [this.frame.value, this.head.value];
    if (!frame || !head) return null;
    const { distinct, clustered_rows } = head;
    return frame.method.obstacle?.({ ...frame.state, distinct, clustered_rows }) ?? null;
  });
  readonly canStep = computed(() => {
    const state = this.state.value;
    if (!state) return false;
    return state.step < this.head.value!.step ||
      (state.next !== null && !this.obstacle.value && !replaying());
  });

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
          this.#queue.add(async () => {
            if (id !== this.id.value) return;
            await this.#writer.catchUp(revision).catch((error) => refused(error) || Promise.reject(error));
          }),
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
      const started = api.post<State>(`/runs/${state.id}/init`, start ?? await this.#startOf(state.method));
      // The points can be looked at while a first start compiles.
      if (warmingUp(state.method) && await Promise.race([started, sleep(PATIENCE_MS)]) === undefined) {
        await this.#writer.adopt(state, options);
      }
      return await started;
    }, options);
  }

  /** Takes the next half-step, or shows it if the run has taken it already. */
  step(): Promise<State | null> {
    return this.#enqueue(async () => {
      const state = this.state.value;
      if (!state || !this.canStep.value) return null;
      if (state.step < this.head.value!.step) return await this.#cursor.show(state.step + 1);
      await this.#makeEditable();
      const starting = state.next === "init";
      const body = starting ? await this.#startOf(state.method) : {};
      return await this.#writer.send({ action: starting ? "init" : "step", body });
    });
  }

  /** Shows another step and changes nothing. Of several looks that are waiting, only the last is taken. */
  look(step: number): Promise<State | null> {
    this.#sought = step;
    return this.#enqueue(async () => {
      const target = Math.max(0, Math.min(step, this.head.value?.step ?? 0));
      return step !== this.#sought || target === this.state.value?.step
        ? null
        : await this.#cursor.show(target);
    });
  }

  back(): Promise<State | null> {
    return this.#enqueue(async () =>
      this.state.value?.step ? await this.#cursor.show(this.state.value.step - 1) : null
    );
  }

  /**
   * POSTs to the run, as in `write("settings", { k: 4 })`, carrying on from the step on show. It can be
   * undone. With `stream`, the request reports its progress and can be aborted.
   */
  write(action: string, body: Body = {}, options?: WriteOptions): Promise<State | null> {
    const change = (send: Send) => send({ action, body: this.#fieldsOf(body) }, options);
    return this.#change(change, { retry: !options });
  }

  /** Changes settings, and starts again at once if they call for it. */
  configure(settings: Body): Promise<State | null> {
    return this.#change(async (send) => {
      const shown = this.state.value!;
      const state = await send({ action: "settings", body: this.#fieldsOf(settings) });
      if (state.next !== "init" || this.obstacle.value) return state;
      return await send({ action: "init", body: await this.#startOf(state.method, shown) });
    });
  }

  /** Starts again with a fresh seed, by default from the same kind of start. */
  restart(start?: string): Promise<State | null> {
    const seed = randomSeed();
    return this.#change(async (send) => {
      const kind = start ? { start } : await this.#startOf(this.state.value!.method);
      return await send({ action: "init", body: { ...kind, seed } });
    });
  }

  /** `opposite` undoes it, where another tab has written since. */
  editPoints(edit: PointEdit, opposite: PointEdit): Promise<State | null> {
    return this.#change((send) => send(edit), { opposite });
  }

  undo(): Promise<State | null> {
    this.player.pause();
    return this.#enqueue(() => this.#undo.undo());
  }

  redo(): Promise<State | null> {
    this.player.pause();
    return this.#enqueue(() => this.#undo.redo());
  }

  /** Which of these kinds of start comes next: that of the step's own start, or else the last one chosen. */
  startAmong(kinds: string[], shown = this.state.value): string {
    const starts = this.history.value.filter(({ phase, step }) => phase === "init" && step <= shown!.step);
    const used = starts.map(({ start }) => start).reverse();
    const wishes = [shown?.next !== "init" && used[0], this.start.value, ...used];
    return wishes.find((wish) => kinds.includes(wish as string)) as string ?? kinds[0];
  }

  /** Plots other axes. */
  project(axes: Axes): Promise<State | null> {
    return this.#enqueue(() => {
      this.axes.value = axes;
      return this.#cursor.show(this.state.value!.step);
    });
  }

  /** Brings the whole picture into view. */
  fit(): void {
    const frame = this.frame.peek();
    if (frame) this.viewport.fit(frame.method.home(frame));
  }

  /** Loads any step's frame without showing it. Unlike the actions, this rejects on failure. */
  frameAt(step: number): Promise<Frame> {
    return this.#cursor.frameAt(step);
  }

  /** A write that was stored but could not be shown is shown first. */
  #enqueue(job: () => Promise<State | null>, retry?: () => unknown): Promise<State | null> {
    return this.#queue.add(async () => {
      await this.#writer.catchUp().catch((error) => refused(error) || Promise.reject(error));
      return await job();
    }, retry);
  }

  /** Queues a change that stops the play loop and can be undone. */
  #change(
    change: (send: Send) => Promise<State>,
    { opposite, retry = true }: { opposite?: PointEdit; retry?: boolean } = {},
  ): Promise<State | null> {
    this.player.pause();
    const job = async () => {
      if (!this.state.value) return null;
      await this.#makeEditable();
      return await this.#undo.changing(change, opposite);
    };
    const again = retry ? () => this.#change(change, { opposite }) : undefined;
    // A point edit waits for the server by itself, so it must not fail in catching up.
    return opposite ? this.#queue.add(job, again) : this.#enqueue(job, again);
  }

  #replace(find: () => Promise<State>, options: OpenOptions): Promise<State | null> {
    this.player.pause();
    return this.#queue.add(() =>
      this.#undo.replacing(async () => await this.#writer.adopt(await find(), options))
    );
  }

  async #makeEditable(): Promise<void> {
    await this.#writer.makeEditable();
    if (!this.own.has(this.id.value!)) this.own.set(this.id.value!, {});
  }

  #fieldsOf(body: Body): object {
    return typeof body === "function" ? body(this.state.value!) : body;
  }

  async #startOf(method: string, shown?: State): Promise<object> {
    return { start: this.startAmong(Object.keys((await loadMethod(method)).starts ?? {}), shown) };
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
