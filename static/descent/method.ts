import { api } from "../core/api.ts";
import type { Schema, State } from "../core/types.ts";
import { axes, grid } from "../instrument/index.ts";
import type { Interaction, Pointer } from "../plot/gestures.ts";
import { type Home, padded } from "../plot/view.ts";
import type { Frame, Method } from "../run/method.ts";
import type { Scene } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { basins } from "./basins.ts";
import { valueRange } from "./contours.ts";
import { cure } from "./cure.ts";
import { landscape } from "./landscape.ts";
import { live } from "./live.ts";
import { apart, pixel } from "./marks.ts";
import { failure, Overlay } from "./overlay.tsx";
import { DescentPage } from "./page.tsx";
import { parabola } from "./parabola.ts";
import { gradientArrow, pathAhead, pathSoFar, rivals } from "./paths.ts";
import { Settings } from "./settings.tsx";
import { card, sentence } from "./story.ts";
import {
  type DescentFrame,
  isPlane,
  type Overview,
  overviewOf,
  settingsOf,
  started,
  stopsOf,
} from "./types.ts";

const OVERVIEW_POINTS = 120;
const REMEMBERED_STEPS = 4000;
const REACH = { mouse: 16, touch: 28 };

/** The position from which a step's settings have applied. */
async function startOf(shown: State): Promise<number[] | undefined> {
  const state = started(shown);
  if (!state || state.phase === "init") return state?.position;
  const { history } = await api.get<Schema["History"]>(`/runs/${state.id}/history`);
  const start = history.findLast(({ step, phase }) =>
    step <= state.step && ["init", "settings"].includes(phase)
  )!;
  return [start.x, start.y].slice(0, state.position.length) as number[];
}

/** A new run, function or start gets a new overview. */
async function load(
  state: State,
  _: Session,
  shown: Frame | null,
): Promise<Pick<DescentFrame, "overview">> {
  const settings = settingsOf(state);
  const key = `${state.id} ${settings.function}`;
  let overview = shown && overviewOf(shown);
  if (overview?.key !== key || state.phase === "init") {
    const body = { ...settings, position: await startOf(state), resolution: OVERVIEW_POINTS };
    overview = { ...await api.post<Overview>("/preview", body), key };
  }
  return { overview };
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

  /** To the nearest pixel, so that the numbers stay short. */
  function positionAt({ x, y, view }: Pointer): number[] {
    const unit = 10 ** Math.floor(Math.log10(view.x.invert(1) - view.x.invert(0)));
    return (isPlane(frame) ? [x, y] : [x]).map((value) =>
      Number((Math.round(value / unit) * unit).toPrecision(15))
    );
  }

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

const titles = ({ frame }: Scene) => ({ x: "x", y: isPlane(frame) ? "y" : "f(x)" });
const gridLines = grid(titles);

export const descent: Method = {
  symbol: "f",
  layers: [
    { sheet: "back", draw: (painter, scene) => isPlane(scene.frame) || gridLines.draw(painter, scene) },
    basins,
    landscape,
    pathAhead,
    rivals,
    axes(titles),
    parabola,
    gradientArrow,
    pathSoFar,
    failure,
  ],
  Page: DescentPage,
  card,
  sentence,
  home,
  memory: () => REMEMBERED_STEPS,
  load,
  interaction,
  cure,
  Overlay,
  Settings,
};
