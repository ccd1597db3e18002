import { useState } from "preact/hooks";
import { plural } from "../core/format.ts";
import type { Session } from "../run/session.ts";
import { Button, Dialog } from "../ui/index.ts";
import { clusterFrame } from "./frame.ts";
import { parsePoints, writePoints } from "./typed.ts";

const MOST_SHOWN = 200;

function read(text: string, columns?: number): { points: number[][]; error?: string } {
  try {
    return { points: parsePoints(text, columns) };
  } catch (error) {
    return { points: [], error: (error as Error).message };
  }
}

/** The run's own points, if they are few and plain enough to edit as text. */
function currentPoints(session: Session): string {
  const { cloud, state } = clusterFrame(session) ?? {};
  if (!cloud || cloud.dimensions > 2 || state!.rows > MOST_SHOWN || state!.clustered_rows < state!.rows) {
    return "";
  }
  return writePoints([...cloud.x].map((x, row) => [x, cloud.y[row]].slice(0, cloud.dimensions)));
}

export function TypeDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const state = session.state.value;
  const [original] = useState(() => currentPoints(session));
  const [pointText, setPointText] = useState(original);
  const [centroidText, setCentroidText] = useState("");
  const data = read(pointText);
  const start = read(centroidText, data.points[0]?.length ?? (state?.columns.length || undefined));
  const newData = pointText !== original && data.points.length > 0;
  const centroids = start.points;

  async function apply(): Promise<boolean> {
    const k = centroids.length || Math.min(state?.settings.k ?? 3, data.points.length);
    if (newData) {
      const settings = { method: state?.method, k, points: data.points };
      return !!await session.create(settings, centroids.length ? { centroids } : undefined);
    }
    if (k !== state!.settings.k && !await session.write("settings", { k })) return false;
    if (!await session.write("init", { centroids })) return false;
    session.fit();
    return true;
  }

  const ready = !data.error && !start.error && (newData || centroids.length > 0);
  return (
    <Dialog
      title="Type points and centroids"
      onClose={onClose}
      footer={
        <Button kind="primary" disabled={!ready} onClick={async () => await apply() && onClose()}>
          Use these
        </Button>
      }
    >
      <div class="stack">
        <label class="stack tight">
          <b>Points</b>
          <textarea
            rows={6}
            autofocus
            placeholder="(2, 10) (2, 5) (8, 4) (5, 8)"
            value={pointText}
            onInput={(event) => setPointText(event.currentTarget.value)}
          />
          <small class={data.error ? "error-text" : "muted"} role="status">
            {data.error ?? (data.points.length
              ? `${plural(data.points.length, "point")} in ${plural(data.points[0].length, "column")}.`
              : "In brackets, or one on each line. Leave it empty to keep the points that you have.")}
          </small>
        </label>
        <label class="stack tight">
          <b>Starting centroids</b>
          <textarea
            rows={2}
            placeholder="(2, 10) (5, 8)"
            value={centroidText}
            onInput={(event) => setCentroidText(event.currentTarget.value)}
          />
          <small class={start.error ? "error-text" : "muted"} role="status">
            {start.error ?? (centroids.length
              ? `k will be ${centroids.length}.`
              : "Leave it empty to have them chosen for you.")}
          </small>
        </label>
      </div>
    </Dialog>
  );
}
