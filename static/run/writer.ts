/**
 * Writes to the run on show. It only ever adds steps: a change made while looking back carries on from that
 * step's settings and parameters, but comes after the newest step and keeps the newest points.
 */

import { api, ApiError, RETRY_MS, sleep, type StreamOptions } from "../core/api.ts";
import type { State } from "../core/types.ts";
import type { Cursor, OpenOptions } from "./cursor.ts";
import type { Frame } from "./method.ts";

export interface WriteOptions extends StreamOptions {
  /** Show the step that the new ones follow, so that they can be played. */
  stay?: boolean;
}

/**
 * Makes the body of a `points` call for the newest frame. `tried` is the newest frame when it was last sent
 * without an answer; if that call did arrive, it returns null.
 */
export type PointEdit = (newest: Frame, tried: Frame | null) => { add: number[][]; remove: number[] } | null;

export type Call = { action: string; body: object } | PointEdit;

/** No answer came, from the server or from a proxy before it. */
const unanswered = (error: unknown) => error instanceof ApiError && [0, 502, 503, 504].includes(error.status);

/** Someone else has written since the revision that the request named. */
export const outdated = (error: unknown) =>
  error instanceof ApiError && error.status === 409 && "revision" in error.body;

const alike = (...states: State[]) =>
  new Set(
    states.map(({ step, data_version, settings, J }) => JSON.stringify([step, data_version, settings, J])),
  )
    .size === 1;

export class Writer {
  /** How often a run has been found changed by someone else. */
  interruptions = 0;
  /** How often steps have been added, which drops any that were rewound. */
  additions = 0;
  /** The latest that has been heard of each run. */
  readonly #heads = new Map<string, State>();

  constructor(readonly cursor: Cursor) {}

  /** It is ahead of the cursor's if a write was stored but could not be shown. */
  get head(): State {
    return this.#heads.get(this.cursor.head.value!.id)!;
  }

  adopt(head: State, options: OpenOptions): Promise<State> {
    this.#heard(head, false);
    return this.cursor.adopt(head, options);
  }

  /** Reads the run again if it has reached `revision`, by default the latest heard, and that is not on show. */
  async catchUp(revision?: number): Promise<void> {
    const [head, shown] = [this.cursor.head.value, this.cursor.state.value];
    if (!head || (revision ?? this.head.revision) <= head.revision) return;
    const state = await api.get<State>(`/runs/${head.id}`);
    const step = shown!.step < head.step ? shown!.step : state.step;
    await this.adopt(state, { step, keepView: state.data_version === head.data_version });
  }

  /** Swaps a run that may not be changed for a copy. */
  async makeEditable(): Promise<void> {
    const [head, shown] = [this.cursor.head.value!, this.cursor.state.value!];
    if (head.editable) return;
    const { step } = shown.data_version === head.data_version ? shown : head;
    const copy = await api.post<State>(`/runs/${head.id}/fork`, { step });
    await this.adopt(copy, { step: shown.step, keepView: true });
  }

  /** `onStored` is called once the server has the change, even if showing it then fails. */
  async send(call: Call, onStored = () => {}, options?: WriteOptions): Promise<State> {
    if (typeof call === "function") return await this.#editPoints(call, onStored);
    return await this.#post(call.action, call.body, onStored, options);
  }

  /** Moves the run's newest step, unless someone else has written meanwhile. */
  async rewind(to: State, shown: number, onStored: () => void): Promise<State> {
    const { id, revision } = this.cursor.head.value!;
    let head: State | undefined;
    for (let tried = false; !head; tried = true) {
      try {
        const now = tried ? await api.get<State>(`/runs/${id}`) : null;
        const arrived = now?.revision === revision + 1 && alike(now, to);
        head = arrived
          ? now
          : await api.post<State>(`/runs/${id}/rewind`, { step: to.step, if_revision: revision });
      } catch (error) {
        if (!unanswered(error)) throw error;
        await sleep(RETRY_MS);
      }
    }
    this.#heard(head, true);
    onStored();
    return await this.cursor.advance(head, shown);
  }

  /** Points that the user has drawn wait for the server, however long it is away, and arrive once. */
  async #editPoints(edit: PointEdit, onStored: () => void): Promise<State> {
    let tried: Frame | null = null;
    for (let again = false;; again = true) {
      let newest: Frame | null = null;
      try {
        await this.catchUp(again ? Infinity : undefined);
        const body = edit(newest = await this.cursor.newest(), tried);
        const { step, revision } = this.cursor.head.value!;
        if (body) {
          const guard = tried || body.remove.length ? { if_revision: revision } : {};
          return await this.#post("points", { ...body, ...guard }, onStored);
        }
        onStored();
        return await this.cursor.show(step);
      } catch (error) {
        // A step that cannot be read may have been rewound by someone else.
        if (outdated(error) || (!newest && !again)) continue;
        if (!unanswered(error)) throw error;
        tried ??= newest;
        await sleep(RETRY_MS);
      }
    }
  }

  async #post(action: string, fields: object, onStored: () => void, options?: WriteOptions): Promise<State> {
    const before = this.cursor.head.value!;
    const path = `/runs/${before.id}/${action}`;
    const body = { from_step: this.#fromStep(action), ...fields };
    const post = (body: object) =>
      options ? api.stream<State>(path, body, options) : api.post<State>(path, body);
    // Naming the revision finds out whether someone else has written. Only a call that names it itself minds.
    let alone = true;
    const head = await post({ ...body, if_revision: before.revision }).catch((error) => {
      if (!outdated(error) || "if_revision" in body) throw error;
      alone = false;
      return post(body);
    });
    this.additions++;
    this.#heard(head, alone);
    onStored();
    const step = options?.stay ? before.step : head.step;
    await (alone ? this.cursor.advance(head, step) : this.cursor.adopt(head, { step, keepView: true }));
    return head;
  }

  /** The step on show, unless the action would do the same from the newest. */
  #fromStep(action: string): number | undefined {
    const [head, shown] = [this.cursor.head.value!, this.cursor.state.value!];
    const [now, then] = [head, shown].map(({ method, settings }) => JSON.stringify([method, settings]));
    const startsAfresh = ["init", "solve"].includes(action) && now === then;
    const onlyStepsSince = this.cursor.history.value.slice(shown.step + 1)
      .every(({ phase }) => ["assign", "approximate", "update"].includes(phase));
    const needless = shown.step === head.step || startsAfresh || (action === "converge" && onlyStepsSince);
    return needless ? undefined : shown.step;
  }

  /** `own` says that nothing but this session's writes has led to the State. */
  #heard(head: State, own: boolean): void {
    if (!own && head.revision !== (this.#heads.get(head.id) ?? head).revision) this.interruptions++;
    this.#heads.set(head.id, head);
  }
}
