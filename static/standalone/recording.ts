/** Answers the page's reads from what exports/recording.py recorded. */

import { replay } from "../core/api.ts";
import type { HistoryEntry, Schema, State } from "../core/types.ts";

export interface RecordedRun {
  states: State[];
  history: HistoryEntry[];
  steps_left_out: number;
  /** The table's rows that are held. */
  sample: number[];
  /** For a picture, whose sample is a grid: the pixels from one of its lines to the next. */
  stride: number | null;
  /** For each read, its answers with the step from which each holds. */
  answers: Record<string, [number, unknown][]>;
}

interface Recording {
  runs: Record<string, RecordedRun>;
  /** By path and query. */
  answers: Record<string, unknown>;
}

/** Each kind of array, with what it has for a row that is left out. */
const ARRAYS = { float64: [Float64Array, NaN], int16: [Int16Array, -1], uint8: [Uint8Array, 0] } as const;

interface PerRow {
  dtype: keyof typeof ARRAYS;
  arrays: number[][];
}

const NEEDS_SOLVER =
  "That needs a solver, and this page only replays recorded steps. Run Descent Lab to try it.";

const decoded = (base64: string) => new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]);

/** Each pixel takes the label of the sampled one before it. */
function pictureLabels({ answers, stride }: RecordedRun, labels: number[]): Blob {
  const [height, width] = (answers.dataset[0][1] as Schema["Dataset"]).picture!;
  const [all, across] = [new Int16Array(height * width), Math.ceil(width / stride!)];
  return new Blob([
    all.map((_, at) => labels[(at / width / stride! | 0) * across + (at % width / stride! | 0)]),
  ]);
}

/** Rows outside the sample are left out, so that the others keep their numbers. */
function binary(run: RecordedRun, { dtype, arrays }: PerRow): Blob {
  if (run.stride && dtype === "int16") return pictureLabels(run, arrays[0]);
  const { sample, states: [{ rows }] } = run;
  const [Kind, missing] = ARRAYS[dtype];
  return new Blob(arrays.map((values) => {
    const width = values.length / sample.length;
    const all = new Kind(rows * width).fill(missing);
    sample.forEach((row, index) => all.set(values.slice(index * width, (index + 1) * width), row * width));
    return all;
  }));
}

function read(run: RecordedRun, name: string | undefined, query: URLSearchParams): unknown {
  const step = Number(query.get("step") ?? run.states.length - 1);
  const answer = (name: string) => run.answers[name]?.findLast(([from]) => from <= step)?.[1];
  if (name === undefined) return run.states[step];
  if (name === "history") return { history: run.history };
  if (name === "states") return { states: run.states.slice(+query.get("first")!, +query.get("last")! + 1) };
  if (name === "row-names") {
    return {
      column: null,
      names: Array.from({ length: run.states[0].rows }, (_, row) => `${row + 1}`),
    };
  }
  if (name === "explain") {
    const index = run.sample.indexOf(+query.get("row")!);
    const explanation = (answer(name) as object[] | null)?.[index];
    // An assign changes the label alone.
    return explanation && { ...explanation, label: (answer("labels.binary") as PerRow).arrays[0][index] };
  }
  const found = answer(query.has("format") ? `${name}.${query.get("format")}` : name);
  if (!(found instanceof Object)) return null;
  if ("base64" in found) return decoded(found.base64 as string);
  if (name === "dataset") return { ...found, id: run.states[0].dataset };
  return "dtype" in found ? binary(run, found as PerRow) : found;
}

/** Unpacks the page's recording, and makes it the source of all answers. */
export async function replayRecording(): Promise<Recording> {
  const unpacked = decoded(document.getElementById("recording")!.textContent).stream().pipeThrough(
    new DecompressionStream("gzip"),
  );
  const recording: Recording = await new Response(unpacked).json();
  replay((url, { method }) => {
    const path = url.slice(url.indexOf("/api/") + "/api".length).replace(
      /^\/datasets(.*)/,
      "/runs$1/dataset",
    );
    const [, id, name, query] = /^\/runs\/([^/?]+)(?:\/([^?]+))?(\?.*)?$/.exec(path) ?? [];
    const run = recording.runs[id];
    const answer = method
      ? null
      : run
      ? read(run, name, new URLSearchParams(query))
      : recording.answers[path];
    if (!answer) return Promise.resolve(Response.json({ detail: NEEDS_SOLVER }, { status: 409 }));
    return Promise.resolve(answer instanceof Blob ? new Response(answer) : Response.json(answer));
  });
  return recording;
}
