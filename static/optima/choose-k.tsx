import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api, ApiError, wasAborted } from "../core/api.ts";
import { number } from "../core/format.ts";
import { MAX_K, type Schema, type State } from "../core/types.ts";
import type { Method } from "../run/method.ts";
import { perSession, type Session } from "../run/session.ts";
import { Button, Stepper, Switch } from "../ui/index.ts";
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
  /** The largest k that the user asked for, and the most that the points allow. New data forgets both. */
  limits: signal<{ data: string; largest?: number; most?: number }>({ data: "" }),
  /** Whether the sweep also chooses the method's other settings. */
  wider: signal(false),
  /** The last question that was put, and what came of it. */
  asked: signal<{ question: string; sweep?: Sweep; error?: string }>({ question: "" }),
}));

const dataOf = ({ dataset, data_version }: State) => `${dataset} ${data_version}`;

interface Found {
  sweep: Sweep;
  /** Names the other settings that were chosen with a k. */
  describe: Method["chosen"];
}

function Values({ sweep, describe, measures }: Found & { measures: Measure[] }) {
  const { results, suggested_k: suggested } = sweep;
  return (
    <table class="table">
      <thead>
        <tr>
          <th>k</th>
          {measures.map((measure) => <th key={measure}>{MEASURES[measure]}</th>)}
          {describe && <th>With</th>}
        </tr>
      </thead>
      <tbody>
        {results.map((result) => (
          <tr key={result.k} class={result.k === suggested ? "chosen" : result.sound ? "" : "muted"}>
            <td>{result.k}{result.sound ? "" : " (unsound)"}</td>
            {measures.map((measure) => (
              <td key={measure}>{number(result[measure], measure === "bic" ? 6 : 4)}</td>
            ))}
            {describe && <td>{describe(result.settings)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Findings(
  { session, sweep, describe, wide, onChoose }: Found & {
    session: Session;
    wide: boolean;
    onChoose(result: Result): void;
  },
) {
  const { results, suggested_k: suggested } = sweep;
  const hasBic = results[0].bic !== null;
  const measures: Measure[] = hasBic ? wide ? ["J", "silhouette", "bic"] : ["J", "bic"] : ["J", "silhouette"];
  const best = results.find(({ k }) => k === suggested);
  const units = hasBic && session.state.value!.settings.standardize && "BIC is of the standardised columns.";
  const sampled = sweep.notes.find(({ code }) => code === "silhouette-sampled");
  return (
    <>
      <div class="sweep-findings">
        <SweepChart
          results={results}
          measures={measures}
          suggested={suggested}
          current={session.state.value!.settings.k}
          onChoose={onChoose}
        />
        {wide && <Values sweep={sweep} describe={describe} measures={measures} />}
      </div>
      <p class="sweep-reason" role="status">
        {describe && best && <b>{`${describe(best.settings)}. `}</b>}
        {sweep.reason} <span class="muted">{units} {sampled?.message} Choose a k to see its fit.</span>
      </p>
    </>
  );
}

export function ChooseK({ session, wide }: { session: Session; wide: boolean }) {
  const { task, limits, wider, asked } = panelOf(session);
  const { state, method } = session.frame.value!;
  const data = dataOf(state);
  const { largest, most = MAX_K } = limits.value.data === data ? limits.value : { largest: null };
  const setLimits = (changes: object) =>
    limits.value = { ...limits.value.data === data && limits.value, data, ...changes };
  const limit = Math.min(most, state.distinct < state.settings.k ? state.distinct : state.clustered_rows);
  const kMax = Math.min(limit, largest ?? 10 * Math.ceil(state.settings.k / 10));
  const widened = wider.value ? method.widerSweep : undefined;
  // What the sweep chooses is no part of the question, so that taking up one of its fits keeps the chart.
  const given = { ...state.settings, ...widened?.settings, k: 0 };
  const question = JSON.stringify([data, state.method, given, kMax]);
  const { sweep, error } = asked.value.question === question ? asked.value : { sweep: null, error: null };

  async function ask() {
    const { id, step } = session.state.value!;
    const body = { k_min: Math.max(1, kMax - MOST_KS + 1), k_max: kMax, step, settings: widened?.settings };
    asked.value = { question };
    try {
      asked.value = {
        question,
        sweep: await task.run((stream) => api.stream(`/runs/${id}/sweep`, body, stream)),
      };
    } catch (error) {
      // Copies of a point count once, which only the server can tell.
      if (error instanceof ApiError && error.body.distinct) setLimits({ most: error.body.distinct });
      else if (!wasAborted(error)) asked.value = { question, error: (error as Error).message };
    }
  }

  useEffect(() => {
    if (asked.value.question === question) return;
    task.cancel();
    if (kMax < 2 || (state.rows * state.columns.length > QUICK_CELLS && kMax !== most)) return;
    const timer = setTimeout(ask, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [question]);

  function choose({ k, start, settings: { tolerance, ...settings } }: Result) {
    setLimits({ largest: kMax });
    // A fit that the sweep left rough is searched for anew.
    solve(session, tolerance ? { k, settings } : { k, ...start });
  }

  if (limit < 2) {
    return <p class="empty">Add some points, and this will suggest how many clusters they form.</p>;
  }
  return (
    <div class={`sweep ${wide ? "wide" : ""}`}>
      {method.widerSweep && (
        <Switch
          label={method.widerSweep.label}
          value={wider.value}
          onChange={(on) => wider.value = on}
        />
      )}
      {sweep && (
        <Findings
          session={session}
          sweep={sweep}
          describe={method.chosen?.(sweep.results[0].settings) ? method.chosen : undefined}
          wide={wide}
          onChoose={choose}
        />
      )}
      <TaskProgress task={task} />
      {!sweep && !task.progress.value && (
        <div class="empty stack">
          <p class={error ? "error-text" : ""}>{error ?? "Fit each k, and see which suits the data."}</p>
          <Button icon="chart" onClick={ask}>Fit each k</Button>
        </div>
      )}
      <Stepper
        label="Try k up to"
        min={2}
        max={limit}
        value={kMax}
        onChange={(largest) => setLimits({ largest })}
      />
    </div>
  );
}
