import { useEffect } from "preact/hooks";
import { api, apiUrl } from "../core/api.ts";
import { plural } from "../core/format.ts";
import type { State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import type { Dataset } from "../tables/dataset.ts";
import { Notes } from "../tables/notes.tsx";
import { Button, Dialog, download, MenuItem, openDialog, ProgressBar, useLoaded } from "../ui/index.ts";
import { usePicture } from "./palette.ts";

export function ExportItems({ session }: { session: Session }) {
  const state = session.state.value;
  if (!usePicture(state) || !state?.centroids) return null;
  const save = () =>
    download(
      apiUrl(`/runs/${state.id}/picture`, { step: state.step }),
      `picture-${state.settings.k}-colours.png`,
    );

  const apply = () => {
    const picker = Object.assign(document.createElement("input"), { type: "file", accept: "image/*,.npy" });
    picker.onchange = () =>
      openDialog((close) => <Applied state={state} file={picker.files![0]} onClose={close} />);
    picker.click();
  };

  return (
    <>
      <MenuItem icon="image" hint="PNG" onClick={save}>The repainted picture</MenuItem>
      <MenuItem icon="upload" onClick={apply}>Apply the palette to another picture…</MenuItem>
    </>
  );
}

/** The other picture is on the server only while it is painted. */
async function paint({ id, step }: State, file: File) {
  const { id: dataset, notes } = await api.post<Dataset>("/datasets/upload", file);
  try {
    const png = new Blob([await api.bytes(`/runs/${id}/picture`, { dataset, step })], { type: "image/png" });
    return { url: URL.createObjectURL(png), notes };
  } finally {
    await api.delete(`/datasets/${dataset}`);
  }
}

function Applied({ state, file, onClose }: { state: State; file: File; onClose(): void }) {
  const { value, error } = useLoaded(() => paint(state, file), []);
  useEffect(() => () => value && URL.revokeObjectURL(value.url), [value]);
  const title = `${file.name} in ${plural(state.settings.k, "colour")}`;
  const save = () =>
    download(value!.url, `${file.name.replace(/\.\w+$/, "")}-${state.settings.k}-colours.png`);
  const footer = <Button kind="primary" icon="download" disabled={!value} onClick={save}>Download</Button>;
  return (
    <Dialog title={title} size="medium" onClose={onClose} footer={footer}>
      {value && <img class="applied-picture" src={value.url} alt={title} />}
      {value && <Notes notes={value.notes} />}
      {error ? <p role="alert">{error}</p> : !value && <ProgressBar label="Painting" done={null} />}
    </Dialog>
  );
}
