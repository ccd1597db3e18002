import { useState } from "preact/hooks";
import { plural } from "../core/format.ts";
import { perSession, type Session } from "../run/session.ts";
import { Button, Dialog, Segmented } from "../ui/index.ts";
import { clusterFrame } from "./frame.ts";
import { pointAt } from "./points.ts";
import {
  AmbiguousCommas,
  type Commas,
  parseLabels,
  parsePoints,
  type TypedPoints,
  writePoints,
} from "./typed.ts";

const MOST_SHOWN = 200;
const NOTHING: TypedPoints = { points: [], names: null, columns: null };

/** The texts of the start, by the field of `init` that each is for. */
type Texts = Record<string, string>;

/** The start that was last typed, and the run that it was for. */
const lastTyped = perSession(() => ({ run: "", texts: {} as Texts }));

function read(...given: Parameters<typeof parsePoints>): TypedPoints & { error?: Error } {
  try {
    return parsePoints(...given);
  } catch (error) {
    return { ...NOTHING, error: error as Error };
  }
}

/** The run's own points, if they are few and plain enough to edit as text. */
function currentPoints(session: Session): string {
  const { cloud, state } = clusterFrame(session) ?? {};
  if (!cloud?.literal || !state || state.rows > MOST_SHOWN) return "";
  if (state.clustered_rows < state.rows) return "";
  return writePoints({
    points: [...cloud.x.keys()].map((row) => pointAt(cloud, row)),
    names: cloud.names?.column ? cloud.names.names : null,
    columns: "xy".startsWith(state.columns.join("")) ? null : state.columns,
  });
}

/** What was typed for this run, or else the centroids that it was given. */
function currentStart(session: Session): Texts {
  const { run, texts } = lastTyped(session);
  const start = session.frame.value?.path[0];
  const given = session.history.value.some((entry) => entry.step === start?.step && entry.start === "given");
  if (run === session.id.value) return texts;
  return given && start!.centroids
    ? { centroids: writePoints({ ...NOTHING, points: start!.centroids }) }
    : {};
}

/** As the `points` of a new run. */
function tableOf({ points, names, columns }: TypedPoints): object {
  const headings = columns ?? points[0].map((_, i, all) => all.length > 2 ? `x${i + 1}` : "xy"[i]);
  if (!names) return { points, columns };
  const record = (point: number[]) => Object.fromEntries(point.map((value, i) => [headings[i], value]));
  return { points: points.map((point, row) => ({ name: names[row], ...record(point) })), columns: headings };
}

interface BoxProps {
  title: string;
  rows: number;
  placeholder: string;
  value: string;
  onInput(text: string): void;
  error?: string;
  hint: string;
}

function Box({ title, error, hint, onInput, ...area }: BoxProps) {
  return (
    <label class="stack tight">
      <b>{title}</b>
      <textarea {...area} onInput={(event) => onInput(event.currentTarget.value)} />
      <small class={error ? "error-text" : "muted"} role="status">{error ?? hint}</small>
    </label>
  );
}

export function TypeDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const { state, method } = session.frame.value ?? {};
  const [original] = useState(() => currentPoints(session));
  const [pointText, setPointText] = useState(original);
  const [texts, setTexts] = useState(() => currentStart(session));
  const [from, setFrom] = useState(texts.labels ? "labels" : "centroids");
  const [commas, setCommas] = useState<Commas>();
  const box = (name: string) => ({
    value: texts[name] ?? "",
    onInput: (text: string) => setTexts({ ...texts, [name]: text }),
  });

  const data = read(pointText, { commas });
  const newData = pointText !== original && data.points.length > 0;
  const rows = newData ? data.points.length : state?.rows ?? 0;
  const width = data.points[0]?.length ?? (state?.columns.length || undefined);
  const labels = from === "labels" ? parseLabels(texts.labels ?? "") : [];
  const centroids = from === "labels" ? read("") : read(texts.centroids ?? "", {
    width,
    commas: commas ?? (width === 1 ? "decimals" : "pairs"),
  });
  const extras = (centroids.points.length ? method?.startFields ?? [] : []).map((field) => ({
    ...field,
    ...read(texts[field.name] ?? ""),
  }));
  const k = new Set(labels).size || centroids.points.length;
  const miscounted = labels.length && labels.length !== rows
    ? `There are ${plural(rows, "point")}, but ${plural(labels.length, "label")}.`
    : undefined;

  async function apply(): Promise<void> {
    const given = extras.filter(({ points }) => points.length)
      .map(({ name, points }) => [name, points[0].length === 1 ? points.flat() : points]);
    const start = labels.length ? { labels } : { centroids: centroids.points, ...Object.fromEntries(given) };
    // A corrected point belongs to the same exercise, with the same settings.
    const { columns: _, weight: __, recipe: ___, ...kept } = original ? { ...state?.settings } : {} as Texts;
    const settings = { ...kept, method: state?.method, k: k || Math.min(state?.settings.k ?? 3, rows) };
    const done = newData
      ? await session.create({ ...settings, ...tableOf(data) }, k ? start : undefined)
      : await session.write("init", { ...start, settings: { k } });
    if (!done) return;
    Object.assign(lastTyped(session), {
      run: done.id,
      texts: labels.length ? texts : { ...texts, labels: "" },
    });
    onClose();
  }

  const sound = [data, centroids, ...extras].every(({ error }) => !error) && !miscounted;
  const startHint = k ? `k will be ${k}.` : "Leave it empty to have a start chosen for you.";
  return (
    <Dialog
      title="Type points and a start"
      onClose={onClose}
      footer={<Button kind="primary" disabled={!sound || !(newData || k)} onClick={apply}>Use these</Button>}
    >
      <div class="stack">
        <Box
          title="Points"
          rows={5}
          placeholder="(2, 10) (2, 5) (8, 4) (5, 8)"
          value={pointText}
          onInput={setPointText}
          error={data.error?.message}
          hint={data.points.length
            ? `${plural(data.points.length, "point")} in ${plural(data.points[0].length, "column")}.`
            : "In brackets, or one on each line; names and a header are kept. Leave it empty to keep your points."}
        />
        {data.error instanceof AmbiguousCommas && (
          <div class="row fill">
            <Button onClick={() => setCommas("pairs")}>
              The point ({data.error.example.replace(",", ", ")})
            </Button>
            <Button onClick={() => setCommas("decimals")}>
              The number {data.error.example.replace(",", ".")}
            </Button>
          </div>
        )}
        <Segmented
          label="Start from"
          options={{ centroids: "Start from centroids", labels: "Start from labels" }}
          value={from}
          onChange={setFrom}
        />
        {from === "labels"
          ? (
            <Box
              title="A cluster for each point"
              rows={2}
              placeholder="1 1 2 2"
              {...box("labels")}
              error={miscounted}
              hint={startHint}
            />
          )
          : (
            <Box
              title="Starting centroids"
              rows={2}
              placeholder="(2, 10) (5, 8)"
              {...box("centroids")}
              error={centroids.error?.message}
              hint={startHint}
            />
          )}
        {extras.map(({ name, title, hint, placeholder, error }) => (
          <Box key={name} {...{ title, hint, placeholder }} rows={1} {...box(name)} error={error?.message} />
        ))}
      </div>
    </Dialog>
  );
}
