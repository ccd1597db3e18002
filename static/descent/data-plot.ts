/** The data, with the line or curve that the position stands for. */

import { range } from "d3-array";
import { scaleLinear } from "d3-scale";
import { isDrawing } from "../clustering/editor.ts";
import { count, number } from "../core/format.ts";
import type { State } from "../core/types.ts";
import { line, type Painter, rectangle } from "../plot/painter.ts";
import type { Range, View } from "../plot/view.ts";
import { type Layer, lerp, type Scene } from "../run/scene.ts";
import { surrogateColour } from "./marks.ts";
import { reportOnShow } from "./paths.ts";
import { asRegression, finite, inOwnUnits, type RegressionFrame, started, stopsOf } from "./types.ts";

const MOST_DRAWN = 2000;
const MOST_RESIDUALS = 60;
const EARLIER_LINES = 6;

type DataScene = Scene<RegressionFrame>;

/** The two values of y, from its range. */
export const classesOf = ([low, high]: Range): Range => low < high ? [low, high] : [0, 1];

/** The half of the plot that the view leaves free. */
function boxOf({ width, height, whole }: View) {
  const [left, top] = width < whole.width ? [width, 0] : [0, height];
  return { left, top, right: whole.width, bottom: whole.height };
}

export function dataScales({ dataWindow }: RegressionFrame, view: View) {
  const { left, top, right, bottom } = boxOf(view);
  return [scaleLinear(dataWindow[0], [left, right]), scaleLinear(dataWindow[1], [bottom, top])];
}

/** What a position in the loss's plot predicts for each x. */
function predictor({ state, cloud }: RegressionFrame, position: number[]): (x: number) => number {
  const [intercept, slope] = inOwnUnits(state, position);
  if (state.settings.loss !== "logistic") return (x) => intercept + slope * x;
  const [low, high] = classesOf(cloud.bounds[1]);
  return (x) => low + (high - low) / (1 + Math.exp(-intercept - slope * x));
}

function curve({ frame, view }: DataScene, position: number[]): string {
  const [[x, y], { left, top, right }] = [dataScales(frame, view), boxOf(view)];
  const predict = predictor(frame, position);
  const heights = range(left, right + 1).map((px) => [px, Math.min(1e4, y(predict(x.invert(px))))]);
  return line(heights.map(([px, py]) => [px, py < top ? NaN : py]));
}

function drawAxes(painter: Painter, { frame, view, theme }: DataScene): void {
  const [[x, y], { left, top, right, bottom }] = [dataScales(frame, view), boxOf(view)];
  const text = { fill: theme.muted, halo: theme.paper };
  const title = { ...text, size: 12, bold: true };
  painter.path(rectangle(left, top, right - left, bottom - top), { fill: theme.paper });
  for (const at of x.ticks(4)) {
    painter.path(line([[x(at), top], [x(at), bottom]]), { stroke: theme.grid });
    if (x(at) < left + 26 || x(at) > right - 26) continue;
    painter.text(number(at, 8), x(at), bottom - 11, { ...text, anchor: "middle" });
  }
  for (const at of y.ticks(Math.max(3, (bottom - top) / 100))) {
    painter.path(line([[left, y(at)], [right, y(at)]]), { stroke: theme.grid });
    if (y(at) > top + 34 && y(at) < bottom - 26) painter.text(number(at, 8), left + 8, y(at), text);
  }
  painter.path(line([[left, top], left ? [left, bottom] : [right, top]]), {
    stroke: theme.muted,
    opacity: 0.6,
  });
  const [across = "x", up = "y"] = frame.state.columns;
  painter.text(across, right - 10, bottom - 29, { ...title, anchor: "end" });
  painter.text(up, left + 8, top + 15, title);
}

function drawPoints(painter: Painter, { frame, view, theme }: DataScene, position: number[] | null): void {
  const [[x, y], { cloud }] = [dataScales(frame, view), frame];
  const rows = range(0, cloud.x.length, Math.ceil(cloud.x.length / MOST_DRAWN)).filter((row) =>
    !isNaN(cloud.x[row])
  );
  const few = rows.length <= MOST_RESIDUALS;
  if (position && few) {
    const predict = predictor(frame, position);
    const fitted = (at: number) => Math.max(boxOf(view).top, Math.min(1e4, y(predict(at))));
    const gaps = rows.map((row) =>
      line([y(cloud.y[row]), fitted(cloud.x[row])].map((py) => [x(cloud.x[row]), py]))
    );
    painter.path(gaps.join(""), { stroke: theme.accent, opacity: 0.4 });
  }
  const dots = rows.map((row) => `${line([[x(cloud.x[row]), y(cloud.y[row])]])}h.01`);
  painter.path(dots.join(""), { stroke: theme.ink, width: few ? 8 : 4, opacity: few ? 0.85 : 0.5 });
}

/** The position on show, part of the way through a hop. */
function positionOnShow(scene: DataScene): number[] | null {
  const report = reportOnShow(scene);
  const from = report?.step_length && scene.glide < 1 ? report.surrogate!.center : null;
  return report?.position.map((at, axis) => from ? lerp(from[axis], at, scene.glide) : at) ?? null;
}

function equation(state: State, position: number[]): string {
  const [intercept, slope] = inOwnUnits(state, position);
  const sum = `${number(intercept, 4)} ${slope < 0 ? "−" : "+"} ${number(Math.abs(slope), 4)} x`;
  return state.settings.loss === "logistic" ? `log odds = ${sum}` : `y = ${sum}`;
}

export const dataPlot: Layer<RegressionFrame> = {
  sheet: "front",
  draw(painter, scene) {
    const { frame, view, theme } = scene;
    const [[x, y], { top, right, bottom, left }] = [dataScales(frame, view), boxOf(view)];
    const [position, state] = [positionOnShow(scene), started(frame.state)];
    const amber = surrogateColour(theme, "bowl");
    drawAxes(painter, scene);
    for (const stop of stopsOf(frame).slice(-1 - EARLIER_LINES, -1)) {
      painter.path(curve(scene, stop.position), { stroke: theme.accent, opacity: 0.2 });
    }
    drawPoints(painter, scene, position);
    const next = state?.phase === "approximate" && reportOnShow(scene)?.surrogate?.vertex;
    if (next && finite(next)) painter.path(curve(scene, next), { stroke: amber, width: 1.5, dash: [5, 5] });
    for (const [across, up] of asRegression(frame.state)!.batch ?? []) {
      painter.circle(x(across), y(up), 8, { stroke: amber, width: 2 });
    }
    const style = { halo: theme.paper, size: 12, anchor: "end" as const };
    if (position) {
      painter.path(curve(scene, position), { stroke: theme.accent, width: 2.5 });
      painter.text(equation(frame.state, position), right - 10, top + (right - left < 340 ? 32 : 15), {
        ...style,
        fill: theme.accent,
        bold: true,
      });
    }
    const { rows } = frame.state;
    const roomy = Math.min(right - left, bottom - top) > 280;
    const hint = rows > MOST_DRAWN
      ? `1 row in ${count(Math.ceil(rows / MOST_DRAWN))} is drawn`
      : scene.live && isDrawing(frame.state) && (roomy || !rows) && "Click to add or remove a point";
    if (hint) {
      painter.text(hint, (left + right) / 2, bottom - 29, {
        ...style,
        size: 11,
        fill: theme.muted,
        anchor: "middle",
      });
    }
  },
};
