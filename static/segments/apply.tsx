/** Giving the rows of another table their segments. */

import { useState } from "preact/hooks";
import { api } from "../core/api.ts";
import { count, percent } from "../core/format.ts";
import type { Schema, State } from "../core/types.ts";
import { FileChooser } from "../tables/intake.tsx";
import { sendFile } from "../tables/send.ts";
import { Button, ClusterBadge, Dialog, download, Icon, ProgressBar, report, useLoaded } from "../ui/index.ts";
import type { Summary } from "./segmenting.tsx";

export function ApplyDialog(
  { state, summary, onClose }: { state: State; summary: Summary; onClose(): void },
) {
  const [file, setFile] = useState<File | null>(null);
  const path = `/runs/${state.id}/predict`;
  const { value, error, loading } = useLoaded(async (signal) => {
    if (!file) return null;
    const table = await sendFile(file, {}, { store: true, signal, onProgress() {} });
    // The table is stored only for as long as its result is on show.
    signal.addEventListener("abort", () => api.delete(`/datasets/${table.id}`).catch(report));
    return { table, found: await api.post<Schema["Predicted"]>(path, { dataset: table.id }, signal) };
  }, [file]);
  const result = loading ? null : value;

  async function save(format: "csv" | "xlsx") {
    const bytes = await api.postForBytes(path, { dataset: result!.table.id }, {
      format,
      bom: true,
      count_from: 1,
    });
    download(new Blob([bytes]), `${file!.name.replace(/\.\w+$/, "")} with segments.${format}`);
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
        {file && loading && <ProgressBar label="Reading the table" done={null} />}
        {error && !loading && <p class="error-text" role="alert">{error}</p>}
        {result
          ? (
            <>
              <Counts name={file!.name} found={result.found} summary={summary} />
              {[...result.found.notes, ...result.table.notes.filter(({ code }) => !code.endsWith("-column"))]
                .map((
                  { message },
                ) => (
                  <p key={message} class="segments-caveat">
                    <Icon name="info" />
                    {message}
                  </p>
                ))}
            </>
          )
          : (
            <>
              <p>Its columns are matched by name and prepared as these were. Each row gets a segment.</p>
              <FileChooser what="a table" onFile={setFile} />
            </>
          )}
      </div>
    </Dialog>
  );
}

function Counts({ name, found, summary }: { name: string; found: Schema["Predicted"]; summary: Summary }) {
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
