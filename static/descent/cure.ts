/** The one click that mends a failed run, and plays it again. */

import { least } from "d3-array";
import type { Note } from "../core/types.ts";
import type { Cure } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import { report, toast } from "../ui/index.ts";
import { live, type Plan } from "./live.ts";
import { askBasins, askPreview } from "./objective.ts";
import { asRegression, isNewton, type RuleSettings, started } from "./types.ts";

const NUDGE_PIXELS = 12;
const NUDGES = [[1, 0.5], [-1, 0.5], [0.5, -1], [-0.5, -1]];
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

/** A start close by from which the rule does not fail in the same way. A ridge may run in any direction. */
async function nudged(session: Session, { settings, position }: Plan): Promise<number[]> {
  const { x } = session.viewport.view.peek()!;
  const unit = Number((x.invert(NUDGE_PIXELS) - x.invert(0)).toPrecision(1));
  const starts = NUDGES.map((way) =>
    position.map((at, axis) => Number((at + unit * way[axis]).toPrecision(15)))
  );
  for (const start of starts) {
    const { path } = await askPreview(session.state.peek()!, { ...settings, position: start, resolution: 0 });
    if (["converged", "running"].includes(path.status)) return start;
  }
  return starts[0];
}

/** Damping alone cannot leave a ridge that the start lies exactly on. */
async function damp(session: Session, { settings: own, position, objective }: Plan): Promise<void> {
  const settings = { ...own, rule: "damped-newton" as const };
  const { path } = await askPreview(session.state.peek()!, { ...settings, position, resolution: 0 });
  const onRidge = KNIFE_EDGE.includes(path.notes[0].code);
  await retry(
    session,
    settings,
    onRidge ? await nudged(session, { settings, position, objective }) : undefined,
  );
}

/** Moves to the nearest start in view from which the rule reaches a minimum. */
async function findStart(session: Session, { settings, position }: Plan): Promise<void> {
  const body = { ...settings, window: live(session).window.peek(), resolution: STARTS_TRIED };
  const { x, y, ends, cells } = await askBasins(session.state.peek()!, body);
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

  if (code === "unfinished") return { label: "Keep going", run: () => session.write("converge") };
  if (rule === "newton" && NEWTONS_OWN.includes(code)) {
    return { label: "Use damped Newton", run: () => damp(session, plan).catch(report) };
  }
  if (BAD_STEP.includes(code) && !isNewton(rule) && step_size !== null && !line_search) {
    return { label: "Use an automatic step", run: () => retry(session, { step_size: null }) };
  }
  if (KNIFE_EDGE.includes(code)) {
    return {
      label: "Start a little to one side",
      run: () => nudged(session, plan).then((start) => retry(session, {}, start), report),
    };
  }
  // A convex loss has no better start, and a run that is still moving needs none.
  if (asRegression(state) || state.status === "running") return null;
  return { label: "Look for a better start", run: () => findStart(session, plan).catch(report) };
}
