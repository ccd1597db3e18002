/** The path so far, the path ahead, the rivals' paths, and the arrows at the position. */

import { number } from "../core/format.ts";
import type { Theme } from "../core/theme.ts";
import { line, type Painter, type Point } from "../plot/painter.ts";
import { type Layer, lerp, type Scene } from "../run/scene.ts";
import { live } from "./live.ts";
import { apart, arrow, label, onScreen, pixel, trail } from "./marks.ts";
import { finite, isPlane, type Path, type Report, ruleOf, RULES, started, stopsOf } from "./types.ts";

const ARROW = 58;

export const dialColour = (theme: Theme) => theme.dark ? "#5fd6ac" : "#0a7052";

const pixelsOf = ({ view }: Scene, path: Path) =>
  path.positions.map((at, index) => pixel(view, at, path.J[index]));

const isTrying = (scene: Scene) => scene.live && live(scene.session).draft.value !== null;

/** How many updates of the previewed paths the run has caught up with. */
function progress(scene: Scene): number {
  if (isTrying(scene) || scene.frame.state.next === null) return Infinity;
  return stopsOf(scene.frame).length - 1;
}

export const pathAhead: Layer = {
  sheet: "points",
  title: "Path ahead",
  draw(painter, scene) {
    const ahead = live(scene.session).aheadOf(scene.frame);
    if (!ahead || isTrying(scene)) return;
    // In a race it must stand out from the rivals' paths.
    const [width, opacity] = ahead.rivals.length ? [2, 0.85] : [1.5, 0.35];
    trail(painter, pixelsOf(scene, ahead.path).slice(progress(scene)), scene.theme.accent, width, opacity);
  },
};

export const rivals: Layer = {
  sheet: "points",
  draw(painter, scene) {
    const { view, theme } = scene;
    const ahead = live(scene.session).aheadOf(scene.frame);
    if (!ahead?.rivals.length) return;
    const labelled: Point[] = [pixelsOf(scene, ahead.path)[0]];
    const racers = [...ahead.racers, {
      title: RULES[ruleOf(scene.frame.state).rule],
      colour: theme.accent,
    }];
    const paths = [...ahead.rivals, ahead.path].map((path) => pixelsOf(scene, path));
    paths.slice(0, -1).forEach((points, index) => {
      painter.path(line(points), { stroke: racers[index].colour, width: 1.5, opacity: 0.7 });
      trail(painter, points.slice(0, progress(scene) + 1), racers[index].colour, 2);
    });
    paths.forEach((points, index) => {
      // Paths share their start and often their end, so each is named where it is furthest from the rest.
      const others = [...labelled, ...paths.flatMap((path) => path === points ? [] : path.slice(0, 60))];
      const room = (point: Point) => Math.min(...others.map((other) => apart(point, other)));
      const candidates = points.slice(1, 60).filter((point) => onScreen(view, point));
      const best = candidates.filter((point) =>
        labelled.every((other) => Math.abs(point[0] - other[0]) > 110 || Math.abs(point[1] - other[1]) > 16)
      )
        .reduce<Point | null>((best, point) => best && room(best) >= room(point) ? best : point, null);
      if (!best) return;
      labelled.push(best);
      label(painter, view, theme, racers[index].title, [best[0] - 4, best[1] - 13], racers[index].colour);
    });
  },
};

function drawStart(painter: Painter, scene: Scene, start: Point, next: Point | undefined): void {
  const { theme, view } = scene;
  painter.circle(...start, 11, { fill: theme.accent, opacity: 0.14 });
  painter.circle(...start, 11, { stroke: theme.accent, width: 1.5 });
  const below = next && isPlane(scene.frame) ? next[1] < start[1] : false;
  if (!onScreen(view, start)) return;
  label(painter, view, theme, "start", [start[0], start[1] + (below ? 14 : -14)], theme.accent, "left");
}

export const pathSoFar: Layer = {
  sheet: "front",
  draw(painter, scene) {
    const { view, theme, frame, glide } = scene;
    const model = live(scene.session);
    const tried = isTrying(scene) ? model.aheadOf(frame)?.path : null;
    const points = tried
      ? pixelsOf(scene, tried)
      : stopsOf(frame).map((state) => pixel(view, state.position, state.J));
    if (!points.length) return;
    let here = tried ? points[0] : points.at(-1)!;
    if (!tried && frame.state.phase === "update" && points.length > 1) {
      const from = points.at(-2)!;
      points[points.length - 1] = [lerp(from[0], here[0], glide), lerp(from[1], here[1], glide)];
      const lift = isPlane(frame) ? 0 : Math.min(40, apart(from, here) / 3) * 4 * glide * (1 - glide);
      here = [points.at(-1)![0], points.at(-1)![1] - lift];
    }
    trail(painter, points, theme.accent, 2.25);
    drawStart(painter, scene, points[0], points[1]);
    painter.circle(...here, 6.5, { fill: theme.accent, stroke: theme.paper, width: 2 });
  },
};

/** What is known at the position on show, which is the start while the user tries something out. */
export function reportOnShow(
  { session, frame, live: onScreen }: Pick<Scene, "session" | "frame" | "live">,
): Report | null {
  const model = live(session);
  return onScreen && model.draft.value ? model.aheadOf(frame)?.start ?? null : started(frame.state);
}

export const gradientArrow: Layer = {
  sheet: "front",
  title: "Gradient",
  draw(painter, scene) {
    const { view, theme, frame } = scene;
    const report = reportOnShow(scene);
    const moving = frame.state.phase === "update" && scene.glide < 1;
    const stopped = frame.state.next === null && !isTrying(scene);
    if (!report || !finite(report.gradient) || !report.gradient.some(Boolean) || moving || stopped) return;
    const [gx, gy] = report.gradient;
    if (!isPlane(frame)) {
      const value = report.surrogate && isTrying(scene) ? report.surrogate.value : frame.state.J!;
      const [x, y] = pixel(view, report.position, value);
      const angle = Math.atan2(
        view.y(value + gx) - view.y(value),
        view.x(report.position[0] + 1) - view.x(report.position[0]),
      );
      const ends = [-ARROW, ARROW].map((side) => [x + side * Math.cos(angle), y + side * Math.sin(angle)]);
      return painter.path(line(ends), { stroke: theme.muted, width: 1.5, dash: [4, 4] });
    }
    const from = pixel(view, report.position);
    const named = (angle: number, colour: string, text: string) => {
      arrow(painter, from, angle, ARROW, colour);
      const [x, y] = [from[0] + (ARROW + 16) * Math.cos(angle), from[1] - (ARROW + 12) * Math.sin(angle)];
      painter.text(text, x, y, { fill: colour, halo: theme.paper, anchor: "middle", size: 12, bold: true });
    };
    const uphill = Math.atan2(gy, gx);
    named(uphill, theme.ink, "g");
    const turn = scene.live ? live(scene.session).angle.value : null;
    if (turn) named(uphill + turn * Math.PI / 180, dialColour(theme), `${number(turn)}°`);
  },
};
