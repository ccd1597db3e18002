/** Giving the rows of another table their segments. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { api } from "../core/api.ts";
import { count, percent } from "../core/format.ts";
import type { Schema, State } from "../core/types.ts";
import { Answers, Choices } from "../tables/choices.tsx";
import { Draft } from "../tables/draft.ts";
import { FileChooser } from "../tables/intake.tsx";
import { inPageWords, Notes } from "../tables/notes.tsx";
import { Button, ClusterBadge, Dialog, download, ProgressBar, report, useLoaded } from "../ui/index.ts";
import type { Summary } from "./segmenting.tsx";

type Predicted = Schema["Predicted"];

export function ApplyDialog(
  { state, summary, onClose }: { state: State; summary: Summary; onClose(): void },
) {
  const [file, setFile] = useState<File | null>(null);
  const draft = useMemo(() => file && new Draft(file), [file]);
  useEffect(() => {
    draft?.read();
    return () => draft?.discard();
  }, [draft]);
  const path = `/runs/${state.id}/predict`;
  const preview = draft?.preview.value;
  const predicted = useLoaded(async (signal) => {
    const dataset = preview && await draft.stored();
    return dataset ? { dataset, found: await api.post<Predicted>(path, { dataset }, signal) } : null;
  }, [preview]);
  const busy = draft !== null && (predicted.loading || draft.progress.value !== null);
  const error = !busy && (draft?.error.value ?? predicted.error);
  const result = busy || error ? null : predicted.value;

  async function save(kind: "csv" | "xlsx") {
    // Text comes back with its own separator and decimal mark.
    const format = kind === "csv" && !preview!.dialect.workbook ? "source" : kind;
    const suffix = format === "source" && preview!.dialect.delimiter === "\t" ? "tsv" : kind;
    const query = { format, bom: true, count_from: 1 };
    const bytes = await api.postForBytes(path, { dataset: result!.dataset }, query);
    download(new Blob([bytes]), `${file!.name.replace(/\.\w+$/, "")} with segments.${suffix}`);
  }

  const footer = result && (
    <>
      <Button icon="download" onClick={() => save("xlsx").catch(report)}>Workbook</Button>
      <Button icon="download" kind="primary" onClick={() => save("csv").catch(report)}>CSV</Button>
    </>
  );
  return (
    <Dialog title="Apply to another table" size="medium" onClose={onClose} footer={footer}>
      <div class="stack segments-apply">
        {draft
          ? <Choices draft={draft} />
          : <p>Its columns are matched by name and prepared as these were. Each row gets a segment.</p>}
        {busy && <ProgressBar label="Reading the table" done={null} />}
        {error && <p class="error-text" role="alert">{inPageWords(error)}</p>}
        {result && preview
          ? (
            <>
              <Counts name={file!.name} found={result.found} summary={summary} />
              <Notes
                notes={[
                  ...result.found.notes,
                  ...preview.notes.filter(({ code }) => !code.endsWith("-column")),
                ]}
                answers={({ code }) => <Answers code={code} draft={draft} />}
              />
            </>
          )
          : !busy && <FileChooser what="a table" onFile={setFile} />}
      </div>
    </Dialog>
  );
}

function Counts({ name, found, summary }: { name: string; found: Predicted; summary: Summary }) {
  const total = (sizes: number[]) => sizes.reduce((sum, size) => sum + size, 0);
  const before = summary.segments.map(({ size }) => size);
  return (
    <table class="table">
      <thead>
        <tr>
          <th scope="col">{name}</th>
          <th scope="col">Rows</th>
          <th scope="col">Share</th>
          <th scope="col">Share before</th>
        </tr>
      </thead>
      <tbody>
        {found.sizes.map((size, at) => (
          <tr key={at}>
            <th scope="row">
              <ClusterBadge index={at} /> {found.names[at]}
            </th>
            <td>{count(size)}</td>
            <td>{percent(size / total(found.sizes))}</td>
            <td>{percent(before[at] / total(before))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
