/** What lies over the plot: a failure where it happened, and the key to the basins. */

import { theme } from "../core/theme.ts";
import { Notes } from "../instrument/index.ts";
import type { Point } from "../plot/painter.ts";
import type { View } from "../plot/view.ts";
import type { Frame } from "../run/method.ts";
import type { Layer } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { keyOf } from "./basins.ts";
import { live } from "./live.ts";
import { onScreen, pixel } from "./marks.ts";
import { overviewOf, started, stopsOf } from "./types.ts";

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
  const [across, down] = [at[0] / view.whole.width, at[1] / view.whole.height];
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

function BasinKey({ session }: { session: Session }) {
  const [basins, view] = [live(session).basins.value, session.viewport.view.value];
  const lines = basins && keyOf(basins, overviewOf(session.frame.value!).variables, theme.value);
  return (
    <ul
      class="basin-key"
      aria-label="Where the starts end"
      aria-busy={!lines}
      style={{ "--beside": view ? 1 - view.width / view.whole.width : 0 }}
    >
      {lines?.map(({ title, colour, share }) => (
        <li key={title}>
          {colour && <i style={{ background: colour }} />}
          {title} <b>{share}</b>
        </li>
      )) ?? <li>Trying every start…</li>}
    </ul>
  );
}

export function Overlay({ session, quiet }: { session: Session; quiet?: boolean }) {
  const { showBasins, plan } = live(session);
  return (
    <>
      {showBasins.value && plan.value && <BasinKey session={session} />}
      {!quiet && <Callout session={session} />}
    </>
  );
}
