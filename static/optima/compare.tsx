/** The run on show beside a variant of it, or beside any other run on the same data. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { number, plural } from "../core/format.ts";
import { MAX_K, type State } from "../core/types.ts";
import { Chart, type ChartLine, LegendItem, Plot, Sentence, Transport } from "../instrument/index.ts";
import { methodEntry, methods } from "../run/feature.tsx";
import type { Method } from "../run/method.ts";
import { randomSeed, type Session } from "../run/session.ts";
import { recentRuns } from "../sharing/kept.ts";
import { Button, Dialog, report, Select, Stepper, useLoaded } from "../ui/index.ts";
import type { DialogProps } from "./actions.tsx";
import { beginningOf, carryOn, compare, type Entrant, type Lockstep, type Side } from "./comparison.ts";
import { Task, TaskProgress } from "./task.tsx";

type Kind = "start" | "k" | "method" | "rule" | "run";

interface Choice {
  kind: Kind;
  start: string;
  seed: number;
  k: number;
  run: string | null;
}

const COLOURS = ["var(--accent)", "var(--surrogate)"];

const titleOf = (method: string) => methodEntry(method).title;

const otherMethod = (state: State) =>
  methods().find(({ name, page }) => page === "/" && name !== state.method)!.name;

/** What the run on show began from. */
function ownTitle(session: Session, { step }: State): string {
  const beginning = beginningOf(session.history.peek(), step);
  if (beginning?.phase === "escape") return "After Escape";
  if (beginning?.phase !== "init") return "After the last change";
  return beginning.start === "search" ? "The start that Solve found" : "This start";
}

function entrants(state: State, method: Method, ownStart: string, choice: Choice): Entrant[] | null {
  const own = { run: state.id, step: state.step };
  const pair = (first: string, title: string, change: Partial<Entrant>) => [
    { ...own, title: first },
    { ...own, title, ...change },
  ];
  const { start, seed, k, run } = choice;
  const other = otherMethod(state);
  const rule = method.otherRule?.(state);
  return {
    start: pair(ownStart, `${method.starts![start]}, seed ${seed}`, { start: { start, seed } }),
    k: pair(`k = ${state.settings.k}`, `k = ${k}`, { settings: { k }, start: { start, seed } }),
    method: pair(titleOf(state.method), titleOf(other), { settings: { method: other } }),
    rule: rule ? pair(rule.own, rule.other, { settings: rule.settings }) : null,
    run: run ? pair("This run", "The other run", { run, step: undefined }) : null,
  }[choice.kind];
}

function OtherRun(
  { state, value, onChange }: { state: State; value: string | null; onChange(run: string): void },
) {
  const recent = recentRuns.entries.value;
  const data = recent.find(({ id }) => id === state.id)?.title;
  const alike = recent.filter(({ id, title }) => id !== state.id && title === data);
  const options = Object.fromEntries(alike.map(({ id, name, detail }) => [id, name ?? detail]));
  return (
    <>
      {alike.length > 0 && (
        <Select
          label="Recent"
          options={{ "": "Choose…", ...options }}
          value={value && value in options ? value : ""}
          onChange={onChange}
        />
      )}
      <input
        type="text"
        aria-label="The other run's link"
        placeholder="Paste a run's link"
        onInput={({ currentTarget }) => onChange(/\b[0-9a-f]{24}\b/.exec(currentTarget.value)?.[0] ?? "")}
      />
    </>
  );
}

function outcome({ first, last }: Side): string {
  const iterations = plural(last.iteration - first.iteration, "iteration");
  const verb = last.status === "running"
    ? "Still running after"
    : last.status === "diverged"
    ? "Diverges in"
    : "Converges in";
  return `${verb} ${iterations}, at J = ${number(last.J, 5)}`;
}

function lineOf({ entrant, session }: Side, colour: string): ChartLine {
  return {
    label: entrant.title,
    colour,
    points: session.history.value.map(({ step, J }) => ({ step, value: J })),
  };
}

function Sides({ player, onOpen }: { player: Lockstep; onOpen(side: Side): void }) {
  const [one, other] = player.sides.map(({ first }) => `${first.method} ${first.scale}`);
  const lines = player.sides.map((side, index) => lineOf(side, COLOURS[index]));
  return (
    <>
      <div class="comparison-sides">
        {player.sides.map((side, index) => (
          <section key={`${index} ${side.last.id}`} class="panel stage" aria-label={side.entrant.title}>
            <header>
              <h3>
                <LegendItem label={side.entrant.title} colour={COLOURS[index]} />
              </h3>
              <p class="muted">{outcome(side)}</p>
              <b>J = {side.session.state.value!.J === null ? "?" : number(side.session.state.value!.J, 5)}</b>
              <Button
                icon="expand"
                label={`Carry on with this run: ${side.entrant.title}`}
                onClick={() =>
                  onOpen(side)}
              />
            </header>
            <Plot session={side.session} interaction={{}} quiet />
            <div class="visually-hidden">
              <Sentence session={side.session} player={player} />
            </div>
          </section>
        ))}
      </div>
      <div class="comparison-charts">
        {(one === other ? [lines] : lines.map((line) => [line])).map((together, index) => (
          <Chart
            key={index}
            lines={together}
            step={player.position}
            onScrub={(step) => player.seek(step)}
          />
        ))}
      </div>
      <Transport player={player}>
        <p class="muted">
          {one === other ? "J at each half-step" : "J at each half-step, each in its own units"}
        </p>
      </Transport>
    </>
  );
}

export function Compare({ session, close }: DialogProps) {
  const { state, method } = useMemo(() => session.frame.peek()!, []);
  const starts = method.starts!;
  const task = useMemo(() => new Task(), []);
  const [choice, setChoice] = useState<Choice>(() => ({
    kind: "start",
    start: session.startAmong(Object.keys(starts)),
    seed: randomSeed(),
    k: state.settings.k + (state.settings.k < Math.min(MAX_K, state.clustered_rows) ? 1 : -1) || 1,
    run: null,
  }));
  const change = (changes: Partial<Choice>) => setChoice({ ...choice, ...changes });
  const pair = entrants(state, method, ownTitle(session, state), choice);
  const { value: player, error, loading } = useLoaded(
    () => pair && task.run((stream) => compare(session, pair, stream)),
    [JSON.stringify(pair)],
  );
  useEffect(() => () => task.cancel(), [JSON.stringify(pair)]);
  useEffect(() => () => player?.pause(), [player]);

  function open(side: Side) {
    carryOn(session, side).catch(report);
    close();
  }

  const rule = method.otherRule?.(state);
  const kinds = {
    start: "Another start",
    k: "Another k",
    method: titleOf(otherMethod(state)),
    ...rule && { rule: rule.other },
    run: "Another run",
  } as Record<Kind, string>;
  const { kind } = choice;
  return (
    <Dialog title="Compare side by side" size="full" onClose={close}>
      <div class="comparison">
        <div class="comparison-choice">
          <Select label="Compare with" options={kinds} value={kind} onChange={(kind) => change({ kind })} />
          {kind === "k" && (
            <Stepper
              label="k"
              min={1}
              max={Math.min(MAX_K, state.clustered_rows)}
              value={choice.k}
              onChange={(k) => change({ k })}
            />
          )}
          {(kind === "start" || kind === "k") && (
            <>
              <Select
                label="Start"
                options={starts}
                value={choice.start}
                onChange={(start) => change({ start })}
              />
              <Button repeats icon="dice" onClick={() => change({ seed: randomSeed() })}>New seed</Button>
            </>
          )}
          {(kind === "method" || kind === "rule") && <p class="muted">Both begin at the same centroids.</p>}
          {kind === "run" && (
            <OtherRun
              state={state}
              value={choice.run}
              onChange={(run) => change({ run })}
            />
          )}
        </div>
        <TaskProgress task={task} onCancel={close} />
        {error && !loading && <p class="empty error-text">{error}</p>}
        {!pair && <p class="empty">Choose a run on the same data.</p>}
        {pair && player && !loading && !error && <Sides player={player} onOpen={open} />}
      </div>
    </Dialog>
  );
}
