import type { State } from "../core/types.ts";
import { axes, grid } from "../instrument/index.ts";
import type { Interaction, Pointer } from "../plot/gestures.ts";
import { type Home, padded } from "../plot/view.ts";
import type { Frame, Method } from "../run/method.ts";
import type { Scene } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { basins, exportedKey } from "./basins.ts";
import { valueRange } from "./contours.ts";
import { cure } from "./cure.ts";
import { landscape } from "./landscape.ts";
import { live } from "./live.ts";
import { apart, onScreen, pixel, valueAt } from "./marks.ts";
import { askPreview, objectiveOf } from "./objective.ts";
import { failure, Overlay } from "./overlay.tsx";
import { DescentPage } from "./page.tsx";
import { parabola } from "./parabola.ts";
import { gradientArrow, pathAhead, pathSoFar, rivals } from "./paths.ts";
import { Settings } from "./settings.tsx";
import { card, sentence } from "./story.ts";
import {
  asRegression,
  type DescentFrame,
  isPlane,
  type Overview,
  overviewOf,
  ruleOf,
  started,
  stopsOf,
} from "./types.ts";

const OVERVIEW_POINTS = 120;
const REMEMBERED_STEPS = 4000;
const REACH = { mouse: 16, touch: 28 };

/** For a regression that has no points yet. */
const BLANK: Overview = {
  latex: "",
  variables: ["intercept", "slope"],
  symbols: [],
  window: { x: [-3, 3], y: [-3, 3] },
  start: null,
  path: { positions: [], J: [], iterations: 0, status: "running", notes: [], target: null },
  rivals: [],
  grid: { x: [], y: [], values: [] },
};

/** Equal for states whose axes mean the same. */
const axesOf = ({ settings: { function: formula, loss, standardize }, columns }: State) =>
  JSON.stringify([formula, loss, standardize, columns]);

let planes = 0;

/** A new function or start gets a new overview. The window stays unless what is new lies outside it. */
async function load(
  state: State,
  session: Session,
  shown: Frame | null,
): Promise<Omit<DescentFrame, keyof Frame>> {
  const before = shown && "overview" in shown ? shown as DescentFrame : null;
  const [objective, position] = [objectiveOf(state), started(state)?.start_position];
  const sameObjective = before && objectiveOf(before.state) === objective;
  const sameStart = before && `${started(before.state)?.start_position}` === `${position}`;
  if (sameObjective && sameStart && before.state.id === state.id) {
    return { overview: before.overview, plane: before.plane };
  }
  const body = { ...ruleOf(state), position, resolution: OVERVIEW_POINTS };
  const overview = objective === null ? BLANK : await askPreview(state, body) as Overview;
  const { positions: [start], J: [value], target } = overview.path;
  const view = session.viewport.view.peek();
  const inView = (at?: number[] | null) => !at || (view && onScreen(view, pixel(view, at, value)));
  const stays = before && axesOf(before.state) === axesOf(state) && (sameStart || inView(start)) &&
    (sameObjective || inView(target));
  return { overview, plane: stays ? before.plane : `${++planes}` };
}

function home(frame: Frame): Home {
  const { grid, path } = overviewOf(frame);
  const window = overviewOf(frame).window as Pick<Home, "x" | "y">;
  if (window.y) return { x: window.x, y: window.y, equal: true };
  const [low, high] = valueRange(grid);
  const start = path.J[0] ?? low;
  // Steep ends must not flatten the part that the run visits.
  const steep = Math.max(start + 2 * (start - low), low + (high - low) / 20);
  // A parabola's vertex often lies under the curve.
  const [bottom, top] = padded([Math.min(low, start), Math.max(start, Math.min(high, steep))], 0.12);
  return { x: window.x, y: [bottom - 0.18 * (top - bottom), top], equal: false };
}

function interaction(session: Session): Interaction {
  const model = live(session);
  const frame = session.frame.peek()!;

  const positionAt = ({ px, py, view }: Pointer) =>
    [valueAt(view.x, px), valueAt(view.y, py)].slice(0, isPlane(frame) ? 2 : 1);

  function holds(at: Pointer): boolean {
    const stops = stopsOf(frame);
    const reach = at.touch ? REACH.touch : REACH.mouse;
    return [stops[0], stops.at(-1)].some((state) =>
      state && apart(pixel(at.view, state.position, state.J), [at.px, at.py]) < reach
    );
  }

  return {
    hover: (at) => at && holds(at) ? "grab" : "crosshair",
    click: (at) => holds(at) || model.commit({}, positionAt(at)),
    grab: (at) =>
      !holds(at) ? null : {
        move: (to) => model.tryOut({}, positionAt(to)),
        end: (to, moved) => moved && model.commit({}, positionAt(to)),
      },
  };
}

function titles({ frame }: Scene) {
  const [x, y = `f(${x})`] = overviewOf(frame).variables;
  if (!asRegression(frame.state)) return { x, y };
  const units = frame.state.settings.standardize ? " (standardised)" : "";
  return { x: `${x} a${units}`, y: `${y} b${units}` };
}

const gridLines = grid(titles);

export const descent: Method<DescentFrame> = {
  symbol: "f",
  layers: [
    { sheet: "back", draw: (painter, scene) => isPlane(scene.frame) || gridLines.draw(painter, scene) },
    basins,
    landscape,
    rivals,
    pathAhead,
    axes(titles),
    parabola,
    gradientArrow,
    pathSoFar,
    failure,
    exportedKey,
  ],
  Page: DescentPage,
  card,
  sentence,
  home,
  plane: (frame) => frame.plane,
  memory: () => REMEMBERED_STEPS,
  load,
  interaction,
  cure,
  Overlay,
  Settings,
};
