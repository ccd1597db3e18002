/** A lecturer's page: any number of exercises, to hand out as links or to print with their answers. */

import { useEffect, useState } from "preact/hooks";
import { api, root } from "../core/api.ts";
import { link } from "../core/router.ts";
import type { Schema } from "../core/types.ts";
import { Button, copy, Segmented, Stepper, Switch, useLoaded } from "../ui/index.ts";
import { capitalised } from "./answer-table.tsx";

const KINDS = { kmeans: "k-means", em: "EM", gradient: "Gradient descent", newton: "Newton" };

function inAddress() {
  const query = new URLSearchParams(location.search);
  const kind = query.get("kind") ?? "";
  return {
    kind: Object.hasOwn(KINDS, kind) ? kind : "kmeans",
    seed: parseInt(query.get("seed") ?? "") || 1,
    count: parseInt(query.get("count") ?? "") || 4,
  };
}

function Distances({ table: { title, lines, columns, cells, labels } }: { table: Schema["SolvedTable"] }) {
  return (
    <table class="table">
      <caption>{title}</caption>
      <thead>
        <tr>
          <th>Point</th>
          {columns.map((_, j) => (
            <th key={j}>
              to μ<sub>{j + 1}</sub>
            </th>
          ))}
          <th>Cluster</th>
        </tr>
      </thead>
      <tbody>
        {lines.map(({ given }, row) => (
          <tr key={row}>
            <td>{given}</td>
            {cells[row].map((cell, j) => <td key={j} class={j === labels![row] ? "chosen" : ""}>{cell}</td>)}
            <td>{labels![row] + 1}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Workings({ table: { title, rule, lines, columns, cells } }: { table: Schema["SolvedTable"] }) {
  return (
    <>
      {rule && <p class="muted">{title}: each is {rule}.</p>}
      <dl>
        {lines.map(({ subject, given }, row) => (
          <div key={subject}>
            <dt>
              {capitalised(subject)} <span class="muted">{given}</span>
            </dt>
            {cells[row].map((cell, column) => (
              <dd key={column}>{columns[column]} {rule ? "=" : "←"} {cell}</dd>
            ))}
          </div>
        ))}
      </dl>
    </>
  );
}

function Answer({ exercise: { seed, solution } }: { exercise: Schema["Exercise"] }) {
  return (
    <section class="sheet-answer">
      <h3>Exercise {seed}</h3>
      <ol>
        {solution.map(({ title, parts }, index) => (
          <li key={index}>
            <h4>{index + 1}. {title}</h4>
            {parts.map((table) =>
              table.labels
                ? <Distances key={table.field} table={table} />
                : <Workings key={table.field} table={table} />
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}

export function Sheet() {
  const [asked, setAsked] = useState(inAddress);
  const [answers, setAnswers] = useState(true);
  const { value, error } = useLoaded(async (signal) => ({
    kind: asked.kind,
    ...await api.get<Schema["Exercises"]>("/exercises", asked, signal),
  }), [asked]);
  useEffect(() => {
    history.replaceState(null, "", `?kind=${asked.kind}&seed=${asked.seed}&count=${asked.count}`);
  }, [asked]);
  const set = (name: string) => (to: unknown) => setAsked({ ...asked, [name]: to });
  const exercises = value?.exercises ?? [];
  const path = (seed: number) => `/practice/${value!.kind}/${seed}`;
  const address = (seed: number) => location.origin + root + path(seed);
  return (
    <main class="exercises">
      <div class="stack sheet-controls">
        <h1>Exercises</h1>
        <p class="muted">
          Small whole numbers, with no ties or empty clusters. The same number always gives the same exercise.
        </p>
        <Segmented label="Method" options={KINDS} value={asked.kind} onChange={set("kind")} />
        <Stepper label="How many" min={1} max={200} value={asked.count} onChange={set("count")} />
        <Stepper label="First number" min={1} max={999_999} value={asked.seed} onChange={set("seed")} />
        <Switch label="Worked answers" value={answers} onChange={setAnswers} />
        <div class="row fill">
          <Button kind="primary" icon="file" onClick={() => print()}>Print</Button>
          <Button icon="link" onClick={() => copy(exercises.map(({ seed }) => address(seed)).join("\n"))}>
            Copy the links
          </Button>
        </div>
      </div>
      <article class="panel sheet">
        {error && <p class="error-text">{error}</p>}
        {value && <h2>{exercises[0].title}</h2>}
        {exercises.map(({ seed, statement }) => (
          <section key={seed} class="sheet-exercise">
            <h3>Exercise {seed}</h3>
            <p>{statement}</p>
            <small>
              Practise it: <a {...link(path(seed))}>{address(seed)}</a>
            </small>
          </section>
        ))}
        {value && answers && <h2 class="sheet-answers">Worked answers</h2>}
        {answers && exercises.map((exercise) => <Answer key={exercise.seed} exercise={exercise} />)}
      </article>
    </main>
  );
}
