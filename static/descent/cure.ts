/** The one click that mends a failed run, and plays it again. */

import { least } from "d3-array";
import { api } from "../core/api.ts";
import type { Note } from "../core/types.ts";
import type { Cure } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import { report, toast } from "../ui/index.ts";
import { live, type Plan } from "./live.ts";
import { type Basins, isNewton, type RuleSettings, started } from "./types.ts";

const NUDGE_PIXELS = 12;
const STARTS_TRIED = 24;

/** The codes of notes that a shorter or longer step mends. */
const BAD_STEP = ["overshoot", "swinging", "overflow", "outside", "step-too-small"];
/** Those that any start close by avoids, for a rule that descends. */
const KNIFE_EDGE = ["maximum", "saddle", "no-slope"];
const NEWTONS_OWN = [...BAD_STEP, ...KNIFE_EDGE, "climbing", "no-vertex"];

async function retry(session: Session, settings: Partial<RuleSettings>, position?: number[]): Promise<void> {
  await live(session).commit(settings, position);
  session.player.play();
}

function nudged(session: Session, position: number[]): number[] {
  const { x } = session.viewport.view.peek()!;
  return position.map((at) => at + Number((x.invert(NUDGE_PIXELS) - x.invert(0)).toPrecision(1)));
}

/** Moves to the nearest start in view from which the rule reaches a minimum. */
async function findStart(session: Session, { settings, position }: Plan): Promise<void> {
  const body = { ...settings, window: live(session).window.peek(), resolution: STARTS_TRIED };
  const { x, y, ends, cells } = await api.post<Basins>("/preview/basins", body);
  const good = cells.flatMap((row, j) =>
    row.flatMap((end, i) => ends[end].status === "converged" ? [y ? [x[i], y[j]] : [x[i]]] : [])
  );
  const nearest = least(good, (start) => Math.hypot(...start.map((at, axis) => at - position[axis])));
  if (nearest) return await retry(session, {}, nearest);
  toast("No start in view leads this rule to a minimum. The function may have none.", { error: true });
}

export function cure({ code }: Note, session: Session): Cure | null {
  const [state, plan] = [started(session.state.value), live(session).plan.value];
  if (!state || !plan || state.status === "converged") return null;
  const { rule, step_size, line_search } = state.settings;
  const aside = () => nudged(session, plan.position);

  if (rule === "newton" && NEWTONS_OWN.includes(code)) {
    // A coordinate that never moved lies exactly on a ridge, which damping alone cannot leave.
    const onRidge = KNIFE_EDGE.includes(code) &&
      state.position.some((at, axis) => at === plan.position[axis]);
    const run = () => retry(session, { rule: "damped-newton" }, onRidge ? aside() : undefined);
    return { label: "Use damped Newton", run };
  }
  if (BAD_STEP.includes(code) && !isNewton(rule) && step_size !== null && !line_search) {
    return { label: "Use an automatic step", run: () => retry(session, { step_size: null }) };
  }
  if (KNIFE_EDGE.includes(code)) {
    return {
      label: "Start a little to one side",
      run: () => retry(session, {}, aside()),
    };
  }
  return { label: "Look for a better start", run: () => findStart(session, plan).catch(report) };
}
