/**
 * Two tabs on one run, against a simple model: the run's points are those of all the edits that are not undone.
 * The server is a fake that keeps steps as the real one does, on a network that delays and loses messages.
 */

import { deepStrictEqual, equal, ok } from "node:assert";
import { test } from "node:test";
import type { Method } from "../run/method.ts";

const [SEEDS, MOVES] = [150, 40];

type Listener = (event: { data: string }) => void;
const listeners = new Set<Listener>();

Object.assign(globalThis, {
  document: { documentElement: { dataset: {} }, addEventListener() {} },
  matchMedia: () => ({ addEventListener() {} }),
  // Waits take no time.
  setTimeout: (run: () => void) => queueMicrotask(run),
  EventSource: class {
    listener?: Listener;
    addEventListener(name: string, listener: Listener) {
      if (name === "revision") listeners.add(this.listener = listener);
    }
    close() {
      listeners.delete(this.listener!);
    }
  },
});
Object.defineProperties(globalThis, {
  localStorage: { value: null },
  location: { value: { pathname: "/" } },
});

const { features } = await import("../run/feature.tsx");
const { Session } = await import("../run/session.ts");
const { loadCloud } = await import("./cloud.ts");
const { clustered } = await import("./frame.ts");
const { editPoints } = await import("./points.ts");

const method = {
  memory: () => 2,
  home: () => ({ x: [0, 1], y: [0, 1], equal: true }),
  load: async (state) => ({ cloud: await loadCloud(state, "pca", null), labels: null }),
} as Partial<Method> as Method;
features.push({ methods: [{ name: "kmeans", title: "", page: "/", load: () => Promise.resolve(method) }] });

function seeded(seed: number) {
  return (below: number) => {
    seed = Math.imul(seed, 1664525) + 1013904223 >>> 0;
    return Math.floor(seed / 2 ** 32 * below);
  };
}

/** A point is one number, and no two are alike. */
interface Step {
  phase: string;
  k: number;
  points: number[];
}

interface Body {
  step: number;
  from_step?: number;
  if_revision?: number | null;
  add: number[][];
  remove: number[];
  k?: number;
}

class Server {
  steps: Step[] = [{ phase: "init", k: 0, points: [] }];
  head = 0;
  revision = 0;
  /** Which messages may be lost. */
  losing: "none" | "writes" | "all" = "none";
  /** The values of k whose answers got through. */
  answered = new Set<number | undefined>();

  constructor(readonly random: (below: number) => number) {}

  get newest(): Step {
    return this.steps[this.head];
  }

  async fetch(url: string, { body }: RequestInit = {}): Promise<Response> {
    const { pathname, searchParams } = new URL(url, "http://server");
    if (pathname === "/api/health") return Response.json({ version: "1", ready: true });
    const fate = this.losing === "all" || (body && this.losing === "writes") ? this.random(8) : 7;
    for (let wait = this.random(30); wait > 0; wait--) await null;
    if (fate === 0) throw new TypeError("The request was lost.");
    if (fate === 1) return Response.json({}, { status: 503 });
    const [action, sent] = [pathname.split("/").at(-1)!, body && JSON.parse(body as string)];
    const response = sent ? this.#write(action, sent) : this.#read(action, searchParams);
    if (fate === 2) throw new TypeError("The answer was lost.");
    if (response.ok) this.answered.add(sent?.k);
    return response;
  }

  #state(step: number) {
    const { phase, k, points } = this.steps[step];
    const run = { id: "run", method: "kmeans", columns: ["x"], editable: true, revision: this.revision };
    const data = { rows: points.length, clustered_rows: points.length, data_version: `${points}` };
    return { ...run, ...data, step, phase, next: "assign", settings: { k } };
  }

  #read(what: string, query: URLSearchParams): Response {
    const states = this.steps.map((_, step) => this.#state(step));
    if (what === "projection") return new Response(Float64Array.from(this.steps[+query.get("step")!].points));
    return Response.json(what === "run" ? states[this.head] : { states, history: states });
  }

  #write(action: string, body: Body): Response {
    const { revision } = this;
    if ((body.if_revision ?? revision) !== revision) return Response.json({ revision }, { status: 409 });
    if (action === "rewind") [this.head, this.revision] = [body.step, revision + 1];
    else {
      const { points } = this.newest;
      if (body.from_step !== undefined) this.#add({ phase: "settings", k: this.steps[body.from_step].k });
      if (action !== "points") this.#add({ phase: action === "step" ? "assign" : action, k: body.k });
      else {
        const kept = points.filter((_, row) => !body.remove.includes(row));
        this.#add({ phase: action, points: [...kept, ...body.add.flat()] });
      }
    }
    return Response.json(this.#state(this.head));
  }

  #add({ phase, k = this.newest.k, points = this.newest.points }: Partial<Step>): void {
    this.steps = [...this.steps.slice(0, ++this.head), { phase: phase!, k, points }];
    this.revision++;
  }
}

interface Change {
  add: number[];
  remove: number[];
}

const sorted = (points: Iterable<number>) => [...points].sort((a, b) => a - b);

async function play(seed: number): Promise<void> {
  const random = seeded(seed);
  const server = new Server(random);
  globalThis.fetch = server.fetch.bind(server) as typeof fetch;
  const tabs = Array.from({ length: 1 + seed % 2 }, () => ({
    session: new Session(),
    own: new Set<number>(),
    undos: [] as Change[],
    redos: [] as Change[],
  }));
  for (const { session } of tabs) await session.open("run");
  const stops = tabs.map(({ session }) => session.connect());
  const expected = new Set<number>();
  let serial = 0;

  function apply(add: number[], remove: number[]) {
    for (const point of add) expected.add(point);
    for (const point of remove) expected.delete(point);
  }

  async function announce() {
    for (const listener of listeners) listener({ data: JSON.stringify({ revision: server.revision }) });
    // A look at the step on show does nothing but wait its turn.
    await Promise.all(tabs.map(({ session }) => session.look(session.state.value!.step)));
  }

  for (let move = 0; move < MOVES; move++) {
    const tab = tabs[random(tabs.length)];
    const { session, own } = tab;
    const shown = () => [...clustered(session.frame.value)!.cloud.x];
    const record = (add: number[], remove: number[]) => {
      [tab.undos, tab.redos] = [[...tab.undos, { add, remove }], []];
      apply(add, remove);
    };
    const travel = async (from: Change[], to: Change[], way: "undo" | "redo") => {
      const change = from.pop();
      // Only edits of points wait for a server that is away.
      server.losing = change?.add.length || change?.remove.length ? "writes" : "none";
      await session[way]();
      if (!change) return;
      to.push({ add: change.remove, remove: change.add });
      apply(change.remove, change.add);
    };
    const moves = {
      async clicks() {
        const points = Array.from({ length: 1 + random(3) }, () => ++serial);
        await Promise.all(points.map((point) => editPoints(session, { add: [[point]] })));
        for (const point of points) {
          own.add(point);
          record([point], []);
        }
      },
      async erase() {
        const rubbed = shown().filter((point) => own.has(point) && expected.has(point) && random(2));
        if (!rubbed.length) return;
        await editPoints(session, { remove: rubbed.map((point) => [point]) });
        record([], rubbed);
      },
      async configure() {
        await session.configure({ k: ++serial });
        if (server.answered.has(serial)) record([], []);
      },
      async "configure and take it back"() {
        server.losing = "none";
        await announce();
        await session.look(Infinity);
        const { k } = server.newest;
        await session.configure({ k: ++serial });
        await tabs.at(-1)!.session.step();
        await session.undo();
        equal(server.newest.k, k);
        await session.redo();
        equal(server.newest.k, serial);
        record([], []);
      },
      look: () => session.look(random(server.head + 1)),
      step: () => session.step(),
      undo: () => travel(tab.undos, tab.redos, "undo"),
      redo: () => travel(tab.redos, tab.undos, "redo"),
      announce,
    };
    const [name, run] = Object.entries(moves)[random(Object.keys(moves).length)];
    const where = `seed ${seed}, move ${move}: ${name}`;
    server.losing = "all";
    await run().catch((cause) => Promise.reject(new Error(where, { cause })));
    deepStrictEqual(sorted(server.newest.points), sorted(expected), where);
    deepStrictEqual([session.canUndo.value, session.canRedo.value], [!!tab.undos[0], !!tab.redos[0]], where);
    ok(!session.busy.value, where);
  }

  server.losing = "none";
  await announce();
  for (const { session } of tabs) {
    await session.look(Infinity);
    deepStrictEqual([...clustered(session.frame.value)!.cloud.x], server.newest.points, `seed ${seed}`);
    deepStrictEqual(
      session.history.value.map(({ phase }) => phase),
      server.steps.slice(0, server.head + 1).map(({ phase }) => phase),
    );
  }
  for (const stop of stops) stop();
}

test("no sequence of edits, looks back, undos and failures loses or doubles a point", async () => {
  for (let seed = 1; seed <= SEEDS; seed++) await play(seed);
});
