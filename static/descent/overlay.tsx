/** What lies over the plot: a failure where it happened, and the key to the basins. */

import { percent } from "../core/format.ts";
import { theme } from "../core/theme.ts";
import { Notes } from "../instrument/index.ts";
import type { Point } from "../plot/painter.ts";
import type { View } from "../plot/view.ts";
import type { Frame } from "../run/method.ts";
import type { Layer } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { endColours } from "./basins.ts";
import { live } from "./live.ts";
import { onScreen, pixel } from "./marks.ts";
import { place, tidy, VERDICTS } from "./story.ts";
import { type Basins, started, stopsOf } from "./types.ts";

const MOST_KEYS = 5;

/** Where a run failed; for one that flew away, where it was last seen. */
function failurePoint(frame: Frame, view: View): Point | null {
  if (!started(frame.state) || ["running", "converged"].includes(frame.state.status)) return null;
  const points = stopsOf(frame).map((state) => pixel(view, state.position, state.J));
  return points.findLast((point) => onScreen(view, point)) ?? null;
}

export const failure: Layer = {
  sheet: "front",
  draw(painter, { session, frame, view, theme, glide }) {
    const at = live(session).draft.value || glide < 1 ? null : failurePoint(frame, view);
    if (!at) return;
    painter.circle(...at, 15, { stroke: theme.warning, width: 2 });
    painter.circle(...at, 6.5, { fill: theme.warning, stroke: theme.paper, width: 2 });
  },
};

/** The run's note. A failure's points at its place, from the side that hides less of the path. */
function Callout({ session }: { session: Session }) {
  const [frame, view] = [session.frame.value!, session.viewport.view.value];
  if (!view || frame.state.status === "converged" || live(session).draft.value) return null;
  const at = failurePoint(frame, view);
  if (!at) return <Notes session={session} />;
  const [across, down] = [at[0] / view.width, at[1] / view.height];
  const { position, J } = stopsOf(frame)[0];
  const above = down > 0.6 || (down > 0.4 && pixel(view, position, J)[1] >= at[1]);
  return (
    <div
      class="descent-callout"
      data-side={above ? "above" : "below"}
      style={{ "--across": across, "--down": down }}
    >
      <Notes session={session} />
    </div>
  );
}

function BasinKey({ basins: { ends, cells } }: { basins: Basins }) {
  const colours = endColours(ends, theme.value);
  const rows = new Map<string, { colour: string; starts: number }>();
  const many = ends.filter(({ status }) => status === "converged").length > MOST_KEYS;
  ends.forEach(({ status, position, starts }, index) => {
    const named = status === "converged" && position;
    if (named && many) return;
    const title = named ? `Minimum at ${place(tidy(position), 3)}` : VERDICTS[status];
    rows.set(title, { colour: colours[index], starts: starts + (rows.get(title)?.starts ?? 0) });
  });
  return (
    <ul class="basin-key" aria-label="Where the starts end">
      {many && <li>One colour for each minimum</li>}
      {[...rows].sort(([, first], [, second]) => second.starts - first.starts).map((
        [title, { colour, starts }],
      ) => (
        <li key={title}>
          <i style={{ background: colour }} />
          {title} <b>{percent(starts / (cells.length * cells[0].length))}</b>
        </li>
      ))}
    </ul>
  );
}

export function Overlay({ session, quiet }: { session: Session; quiet?: boolean }) {
  const basins = live(session).basins.value;
  return (
    <>
      {basins && <BasinKey basins={basins} />}
      {!quiet && <Callout session={session} />}
    </>
  );
}
