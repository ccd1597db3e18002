import { useEffect, useMemo } from "preact/hooks";
import { api } from "../core/api.ts";
import { count, percent, plural } from "../core/format.ts";
import { navigate } from "../core/router.ts";
import type { State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { Button, Dialog, Icon, ProgressBar, report, Switch } from "../ui/index.ts";
import { Answers, Choices } from "./choices.tsx";
import { DOMINANT, type Preview } from "./dataset.ts";
import { Draft } from "./draft.ts";
import { ColumnName } from "./name.tsx";
import { inPageWords, Notes } from "./notes.tsx";
import { ColumnPicker } from "./picker.tsx";
import { tableUses } from "./slots.ts";

const MOST_COLUMNS_SHOWN = 60;
const MOST_NAME = 200;
const PICTURE_COLOURS = 16;

interface Props {
  file: File;
  /** The page's run, if it has one. */
  session: Session | null;
  onClose(): void;
}

export function ImportDialog({ file, session, onClose }: Props) {
  const draft = useMemo(() => new Draft(file), [file]);
  useEffect(() => {
    draft.read();
    return () => draft.discard();
  }, [draft]);
  const { preview: { value: preview }, error: { value: error }, progress: { value: progress } } = draft;
  const chosen = draft.columns.value;

  // A picture leaves nothing to choose.
  const isPicture = Boolean(preview?.picture);
  const [use] = tableUses.items;
  useEffect(() => {
    if (isPicture) cluster();
    else if (preview && use?.expected() && raisesNoQuestion(preview, draft)) handOver();
  }, [preview]);

  async function handOver() {
    const usual = preview!.columns.filter((column) => column.default).map(({ name }) => name);
    const columns = `${chosen}` === `${usual}` ? undefined : chosen;
    const name = file.name.slice(0, MOST_NAME);
    if (await draft.claim((dataset) => use.open({ dataset, name, columns }))) onClose();
  }

  async function cluster() {
    const settings = {
      ...isPicture && { k: PICTURE_COLOURS },
      name: file.name.slice(0, MOST_NAME),
      columns: chosen,
      standardize: !isPicture && draft.standardize.value,
    };
    if (await draft.claim((dataset) => startRun({ dataset, ...settings }, session))) onClose();
  }

  const footer = (
    <>
      <div class="import-status" role="status">
        {progress !== null ? <Sending done={progress} /> : preview && !error &&
          `${plural(preview.rows, "row")}, ${plural(preview.columns.length, "column")}`}
      </div>
      <Button onClick={onClose}>Cancel</Button>
      <Button disabled={!chosen.length || progress !== null || !!error} onClick={cluster}>
        {chosen.length ? `Cluster ${plural(chosen.length, "column")}` : "Cluster"} step by step
      </Button>
      {use && (
        <Button kind="primary" disabled={!preview || progress !== null || !!error} onClick={handOver}>
          {use.label}
        </Button>
      )}
    </>
  );
  return (
    <Dialog title={file.name} size="large" onClose={onClose} footer={footer}>
      <div class="import">
        {(preview || error) && <Choices draft={draft} />}
        {error && (
          <p class="import-error" role="alert">
            <Icon name="warning" />
            <span>{inPageWords(error)}</span>
            {draft.retryable && (
              <Button disabled={progress !== null} onClick={() => draft.read()}>Try again</Button>
            )}
          </p>
        )}
        {preview && !error && !isPicture && (
          <>
            <div class="import-table">
              <Head preview={preview} chosen={chosen} />
              <Notes
                notes={preview.notes.filter(({ code }) => !code.endsWith("-column"))}
                answers={({ code }) => <Answers code={code} draft={draft} />}
              />
            </div>
            <div class="import-side">
              <ColumnPicker
                columns={preview.columns}
                chosen={chosen}
                onChange={(names) => draft.choose(names)}
              />
              <Switch
                label="Standardise"
                value={draft.standardize.value}
                onChange={(on) => draft.chooseStandardize(on)}
              />
              <p class="table-hint">
                {preview.notes.find((note) => note.code === DOMINANT)?.message ??
                  "Standardising gives each column the same say, whatever its units."}
                {use && ` “${use.label}” always does.`}
              </p>
            </div>
          </>
        )}
      </div>
    </Dialog>
  );
}

/** Notes about columns are for the recipe to answer. */
const raisesNoQuestion = ({ notes, read_as }: Preview, draft: Draft) =>
  notes.every(({ code }) => code.endsWith("-column")) && read_as.sheets.length < 2 &&
  !Object.keys(draft.options.value).length;

/** On the clustering page the new run takes the place of the old, with its method and k. */
async function startRun(settings: object, session: Session | null): Promise<boolean> {
  const shown = session?.state.value;
  if (session && shown?.settings.k) {
    return await session.create({ method: shown.method, k: shown.settings.k, ...settings }) !== null;
  }
  const state = await api.post<State>("/runs", settings).catch(report);
  if (state) navigate(`/runs/${state.id}`);
  return Boolean(state);
}

function Sending({ done }: { done: number }) {
  return (
    <>
      <ProgressBar label="Upload" done={done < 1 ? done : null} />
      {done < 1 ? `Uploading, ${percent(done)}` : "Reading the table…"}
    </>
  );
}

function Head({ preview, chosen }: { preview: Preview; chosen: string[] }) {
  const columns = preview.columns.slice(0, MOST_COLUMNS_SHOWN);
  const more = preview.columns.length - columns.length;
  const ticked = new Set(chosen);
  const classes = columns.map(({ name, numeric }) =>
    `${numeric ? "numeric" : ""} ${ticked.has(name) ? "chosen" : ""}`
  );
  return (
    <div class="import-head" tabIndex={0} role="region" aria-label="The first rows">
      <table class="cells">
        <thead>
          <tr>
            <th scope="col" class="numeric">Row</th>
            {columns.map(({ name, kind, reason }, place) => (
              <th key={name} scope="col" class={classes[place]} title={name}>
                <ColumnName name={name} />
                <small>{reason || kind}</small>
              </th>
            ))}
            {more > 0 && <th scope="col">and {count(more)} more</th>}
          </tr>
        </thead>
        <tbody>
          {preview.head.map((cells, row) => (
            <tr key={row}>
              <td class="numeric">{row + 1}</td>
              {columns.map((_, place) => <td key={place} class={classes[place]}>{cells[place]}</td>)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
