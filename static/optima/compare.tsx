/** The run on show beside a variant of it, or beside any other run on the same data. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { number, plural } from "../core/format.ts";
import { MAX_K, type State } from "../core/types.ts";
import { Chart, type ChartLine, LegendItem, Plot, Sentence, Transport } from "../instrument/index.ts";
import { methodEntry, methods } from "../run/feature.tsx";
import { randomSeed } from "../run/session.ts";
import { recentRuns } from "../sharing/kept.ts";
import { Button, Dialog, Select, Stepper, useLoaded } from "../ui/index.ts";
import type { DialogProps } from "./actions.tsx";
import { Comparison, type Entrant, type Side } from "./comparison.ts";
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

/** The titles of the run's own rule and of the other one, and the settings that lead there. */
function rules({ settings: { hard, update_rule: rule } }: State): [string, string, object] {
  if (rule === undefined) {
    const titles = ["Soft assignment", "Hard assignment"];
    return [titles[+!!hard], titles[+!hard], { hard: !hard }];
  }
  if (rule === "mean") return ["Mean update", "Gradient update", { update_rule: "gradient" }];
  return [`${rule === "gradient" ? "Gradient" : "Stochastic"} update`, "Mean update", {
    update_rule: "mean",
  }];
}

function entrants(state: State, choice: Choice, starts: Record<string, string>): Entrant[] | null {
  const own = { run: state.id, step: state.step };
  const pair = (first: string, title: string, change: Partial<Entrant>) => [
    { ...own, title: first },
    { ...own, title, ...change },
  ];
  const { start, seed, k, run } = choice;
  const method = otherMethod(state);
  const [ownRule, otherRule, ruleSettings] = rules(state);
  return {
    start: pair("This start", `${starts[start]}, seed ${seed}`, { start: { start, seed } }),
    k: pair(`k = ${state.settings.k}`, `k = ${k}`, { settings: { k }, start: { start, seed } }),
    method: pair(titleOf(state.method), titleOf(method), { settings: { method } }),
    rule: pair(ownRule, otherRule, { settings: ruleSettings }),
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

function lineOf({ title, session, first }: Side, colour: string): ChartLine {
  const entries = session.history.value.filter(({ step }) => step >= first.step);
  return {
    label: title,
    colour,
    points: entries.map(({ step, J }) => ({ step: step - first.step, value: J })),
  };
}

function Sides({ comparison, onOpen }: { comparison: Comparison; onOpen(side: Side): void }) {
  const player = comparison.player!;
  const [one, other] = player.sides.map(({ first }) => `${first.method} ${first.scale}`);
  const lines = player.sides.map((side, index) => lineOf(side, COLOURS[index]));
  return (
    <>
      <div class="comparison-sides">
        {player.sides.map((side, index) => (
          <section key={side.last.id} class="panel stage" aria-label={side.title}>
            <header>
              <h3>
                <LegendItem label={side.title} colour={COLOURS[index]} />
              </h3>
              <p class="muted">{outcome(side)}</p>
              <b>J = {side.session.state.value!.J === null ? "?" : number(side.session.state.value!.J, 5)}</b>
              <Button
                icon="expand"
                label={`Carry on with this run: ${side.title}`}
                onClick={() =>
                  onOpen(side)}
              />
            </header>
            <Plot session={side.session} interaction={{}} />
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
  const pair = entrants(state, choice, starts);
  const comparison = useMemo(() => new Comparison(), [JSON.stringify(pair)]);
  const { value: ready, error, loading } = useLoaded(
    () => pair && task.run((stream) => comparison.prepare(session, pair, stream)),
    [comparison],
  );
  useEffect(() => () => {
    task.cancel();
    comparison.dispose();
  }, [comparison]);

  function open(side: Side) {
    session.open(comparison.keep(side), { step: side.session.state.value!.step, keepView: true });
    close();
  }

  const kinds: Record<Kind, string> = {
    start: "Another start",
    k: "Another k",
    method: titleOf(otherMethod(state)),
    rule: rules(state)[1],
    run: "Another run",
  };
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
        {ready === comparison && <Sides comparison={comparison} onOpen={open} />}
      </div>
    </Dialog>
  );
}
