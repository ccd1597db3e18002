/** The distinct ends that many starts reach, best first. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { type Cloud, homeOf, project } from "../clustering/cloud.ts";
import { clustered } from "../clustering/frame.ts";
import { api } from "../core/api.ts";
import { count, number, percent, plural } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import type { Finite, Schema } from "../core/types.ts";
import { pack } from "../plot/painter.ts";
import type { Home } from "../plot/view.ts";
import { Button, Dialog, Segmented, useLoaded } from "../ui/index.ts";
import type { DialogProps } from "./actions.tsx";
import { Sketch } from "./sketch.tsx";
import { Task, TaskProgress } from "./task.tsx";

type End = Ends["ends"][number];

type Ends = Finite<Schema["Gallery"]>;

const EACH = { "5": "5", "20": "20", "100": "100" };
const MANY_ROWS = 50_000;
const PAGE = 12;

function Thumbnail({ cloud, home, rows, end }: { cloud: Cloud; home: Home; rows: number[]; end: End }) {
  const centroids = end.centroids.map((centroid) => project(cloud, centroid));
  // Colours go from left to right, so that thumbnails differ only where the clusters do.
  const order = [...centroids.keys()].sort((a, b) => centroids[a][0] - centroids[b][0]);
  const colours = centroids.map((_, j) => clusterColour(order.indexOf(j)));
  return (
    <Sketch
      home={home}
      keys={[end]}
      draw={(painter, view, theme) => {
        painter.dots({
          x: Float64Array.from(rows, (row) => cloud.x[row]),
          y: Float64Array.from(rows, (row) => cloud.y[row]),
          colours: Uint32Array.from(end.labels, (label) => pack(colours[label])),
          radius: rows.length < 100 ? 3 : 1.7,
          opacity: 0.8,
          view,
        });
        const radius = centroids.length <= 20 ? 4.5 : 2;
        centroids.forEach(([x, y], j) =>
          painter.circle(view.x(x), view.y(y), radius, { fill: colours[j], stroke: theme.ink, width: 1.4 })
        );
      }}
    />
  );
}

/** `relative` is false where J is a log-likelihood, whose zero means nothing. */
function Verdict({ end, best, relative }: { end: End; best: End; relative: boolean }) {
  if (end.collapsed || end.status === "diverged") {
    return <span class="chip bad">{end.collapsed ? "collapsed" : "diverged"}</span>;
  }
  if (end === best) return <span class="chip good">best</span>;
  const gap = end.J! - best.J!;
  if (gap <= 1e-12 * Math.abs(best.J!)) return <span class="chip good">as good</span>;
  return (
    <span class="chip">+{relative && best.J ? `${number(100 * gap / best.J, 2)}%` : number(gap, 2)}</span>
  );
}

function Facts({ end, each, titles }: { end: End; each: number; titles: Record<string, string> }) {
  return (
    <>
      {end.within !== null && (
        <span class="end-variance">
          <span>Within {number(end.within, 3)}</span>
          <span>Between {number(end.between, 3)}</span>
        </span>
      )}
      <span class="end-reached">
        {Object.entries(titles).map(([start, title]) => (
          <span key={start} class={end.reached[start] ? "" : "muted"}>
            <span>{title}</span>
            <i style={{ "--share": end.reached[start] / each }} />
            <span>{end.reached[start]}/{each}</span>
          </span>
        ))}
      </span>
    </>
  );
}

function headline({ ends, each }: Ends): string {
  const starts = each * Object.keys(ends[0].reached).length;
  if (ends.length === 1) return `All ${count(starts)} starts ended in the same place.`;
  const best = Object.values(ends[0].reached).reduce((sum, times) => sum + times);
  return `${count(starts)} starts ended in ${count(ends.length)} different places, and ${
    percent(best / starts)
  } of them in the best.`;
}

export function Gallery({ session, close }: DialogProps) {
  const { state, cloud, method } = useMemo(() => clustered(session.frame.peek())!, []);
  const home = useMemo(() => homeOf(cloud, { ...state, centroids: null }), []);
  const task = useMemo(() => new Task(), []);
  const [each, setEach] = useState(state.rows > MANY_ROWS ? "5" : "20");
  const [shown, setShown] = useState(PAGE);
  const { value, error, loading } = useLoaded(
    () =>
      task.run((stream) =>
        api.stream<Ends>(`/runs/${state.id}/starts`, { each: +each, step: state.step }, stream)
      ),
    [each],
  );
  useEffect(() => () => task.cancel(), []);

  async function replay({ start, seed }: End) {
    close();
    session.start.value = start;
    if (await session.write("init", { start, seed })) session.player.play();
  }

  const found = loading ? null : value;
  return (
    <Dialog title="Try many starts" size="large" onClose={close}>
      <div class="gallery">
        <div class="dialog-lead">
          <p role="status">
            {found && (
              <>
                <b>{headline(found)}</b> Choose one to replay it.
              </>
            )}
          </p>
          <span class="muted">Starts of each kind</span>
          <Segmented label="Starts of each kind" options={EACH} value={each} onChange={setEach} />
        </div>
        <TaskProgress task={task} onCancel={close} />
        {error && <p class="empty error-text">{error}</p>}
        {found && (
          <ol class="ends">
            {found.ends.slice(0, shown).map((end) => (
              <li key={`${end.start} ${end.seed}`}>
                <button
                  type="button"
                  class="end"
                  title={`Replay: ${plural(end.iterations, "iteration")} from seed ${end.seed}`}
                  onClick={() => replay(end)}
                >
                  <span class="end-picture">
                    <Thumbnail cloud={cloud} home={home} rows={found.rows} end={end} />
                  </span>
                  <span class="end-value">
                    <b>J = {number(end.J, 5)}</b>
                    <Verdict end={end} best={found.ends[0]} relative={end.within !== null} />
                  </span>
                  <Facts end={end} each={found.each} titles={method.starts!} />
                </button>
              </li>
            ))}
          </ol>
        )}
        {found && found.ends.length > shown && (
          <Button onClick={() => setShown(shown + 2 * PAGE)}>
            Show more of the other {count(found.ends.length - shown)}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
