import { api, apiUrl } from "../core/api.ts";
import type { Session } from "../run/session.ts";
import { Button, copy, Dialog, download, MenuHeading, MenuItem, openDialog, report } from "../ui/index.ts";
import { useDataset } from "./dataset.ts";

export function ExportItems({ session }: { session: Session }) {
  const state = session.state.value;
  const hint = useDataset(state)?.dialect.workbook ? "xlsx" : "CSV";
  if (!state) return null;
  const { id, step } = state;
  const save = (what: string) => () =>
    download(apiUrl(`/runs/${id}/export`, { what, step, bom: true, count_from: 1, dialect: "source" }));

  async function copyAs(language: string, title: string) {
    const script = new TextDecoder().decode(await api.bytes(`/runs/${id}/snippet`, { language, step }));
    openDialog((close) => <ScriptDialog title={title} script={script} onClose={close} />);
    await copy(script);
  }

  return (
    <>
      <MenuHeading>Results</MenuHeading>
      {state.dataset && (
        <>
          <MenuItem icon="table" hint={hint} disabled={!state.rows} onClick={save("clusters")}>
            {state.settings.k ? "Rows with their clusters" : "Rows"}
          </MenuItem>
          {state.settings.k && (
            <MenuItem icon="target" hint={hint} disabled={!state.centroids} onClick={save("centroids")}>
              Centroids
            </MenuItem>
          )}
        </>
      )}
      <MenuItem icon="chart" hint={hint} onClick={save("history")}>History of J</MenuItem>
      <MenuItem icon="code" onClick={() => copyAs("curl", "This run in curl").catch(report)}>
        Copy as curl
      </MenuItem>
      <MenuItem icon="code" onClick={() => copyAs("python", "This run in Python").catch(report)}>
        Copy as Python
      </MenuItem>
    </>
  );
}

/** Shown as well as copied: a page on plain HTTP has no clipboard, and a script deserves a look first. */
function ScriptDialog({ title, script, onClose }: { title: string; script: string; onClose(): void }) {
  const footer = <Button icon="copy" kind="primary" onClick={() => copy(script)}>Copy</Button>;
  return (
    <Dialog title={title} size="medium" onClose={onClose} footer={footer}>
      <textarea class="script" aria-label={title} readOnly rows={16} value={script} />
    </Dialog>
  );
}
