import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api, wasAborted } from "../core/api.ts";
import { number } from "../core/format.ts";
import { MAX_K, type Schema, type State } from "../core/types.ts";
import { perSession, type Session } from "../run/session.ts";
import { Button, Stepper } from "../ui/index.ts";
import { solve } from "./solving.ts";
import { type Measure, MEASURES, type Result, SweepChart } from "./sweep-chart.tsx";
import { Task, TaskProgress } from "./task.tsx";

type Sweep = Schema["Surveyed"];

/** Up to this many numbers in the data, a sweep starts unasked. */
const QUICK_CELLS = 20_000;
const SETTLE_MS = 300;
const MOST_KS = 100;

/** It outlives the panel, so that a long sweep goes on behind another tab. */
const panelOf = perSession(() => ({
  task: new Task(),
  /** Null until the user sets it. */
  largest: signal<number | null>(null),
  /** The last question that was put, and what came of it. */
  asked: signal<{ question: string; sweep?: Sweep; error?: string }>({ question: "" }),
}));

const dataOf = (
  state: State,
) => [state.dataset, state.data_version, state.method, { ...state.settings, k: 0 }];

function Values(
  { results, measures, suggested }: { results: Result[]; measures: Measure[]; suggested: number | null },
) {
  return (
    <table class="table">
      <thead>
        <tr>
          <th>k</th>
          {measures.map((measure) => <th key={measure}>{MEASURES[measure]}</th>)}
        </tr>
      </thead>
      <tbody>
        {results.map((result) => (
          <tr key={result.k} class={result.k === suggested ? "chosen" : result.sound ? "" : "muted"}>
            <td>{result.k}{result.sound ? "" : " (unsound)"}</td>
            {measures.map((measure) => <td key={measure}>{number(result[measure])}</td>)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Findings({ session, sweep, wide }: { session: Session; sweep: Sweep; wide: boolean }) {
  const { results, suggested_k: suggested } = sweep;
  const hasBic = results[0].bic !== null;
  const measures: Measure[] = hasBic ? wide ? ["J", "silhouette", "bic"] : ["J", "bic"] : ["J", "silhouette"];
  const sampled = sweep.notes.find(({ code }) => code === "silhouette-sampled");
  return (
    <>
      <div class="sweep-findings">
        <SweepChart
          results={results}
          measures={measures}
          suggested={suggested}
          current={session.state.value!.settings.k}
          onChoose={({ k, start }) => solve(session, { k, ...start })}
        />
        {wide && <Values results={results} measures={measures} suggested={suggested} />}
      </div>
      <p class="sweep-reason" role="status">
        {sweep.reason} <span class="muted">{sampled?.message} Choose a k to see its fit.</span>
      </p>
    </>
  );
}

export function ChooseK({ session, wide }: { session: Session; wide: boolean }) {
  const { task, largest, asked } = panelOf(session);
  const state = session.state.value!;
  const limit = Math.min(MAX_K, state.distinct < state.settings.k ? state.distinct : state.clustered_rows);
  // Choosing a k from the chart must not move the chart.
  const usual = Math.max(
    10,
    10 * Math.ceil(state.settings.k / 10),
    asked.value.sweep?.results.at(-1)?.k ?? 0,
  );
  const kMax = Math.min(limit, largest.value ?? usual);
  const question = JSON.stringify([dataOf(state), kMax]);
  const { sweep, error } = asked.value.question === question ? asked.value : { sweep: null, error: null };

  async function ask() {
    const { id, step } = session.state.value!;
    const body = { k_min: Math.max(1, kMax - MOST_KS + 1), k_max: kMax, step };
    asked.value = { question };
    try {
      asked.value = {
        question,
        sweep: await task.run((stream) => api.stream(`/runs/${id}/sweep`, body, stream)),
      };
    } catch (error) {
      if (!wasAborted(error)) asked.value = { question, error: (error as Error).message };
    }
  }

  useEffect(() => {
    if (asked.value.question === question) return;
    task.cancel();
    if (kMax < 2 || state.rows * state.columns.length > QUICK_CELLS) return;
    const timer = setTimeout(ask, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [question]);

  if (limit < 2) {
    return <p class="empty">Add some points, and this will suggest how many clusters they form.</p>;
  }
  return (
    <div class={`sweep ${wide ? "wide" : ""}`}>
      {sweep && <Findings session={session} sweep={sweep} wide={wide} />}
      <TaskProgress task={task} />
      {!sweep && !task.progress.value && (
        <div class="empty stack">
          <p class={error ? "error-text" : ""}>{error ?? "Fit each k, and see which suits the data."}</p>
          <Button icon="chart" onClick={ask}>Fit each k</Button>
        </div>
      )}
      <Stepper label="Try k up to" min={2} max={limit} value={kMax} onChange={(k) => largest.value = k} />
    </div>
  );
}
