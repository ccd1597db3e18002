/** The surrogate: a parabola against the curve, or its contours on the plane. */

import { range } from "d3-array";
import { number } from "../core/format.ts";
import { line, type Painter, type Point } from "../plot/painter.ts";
import type { Layer, Scene } from "../run/scene.ts";
import { live } from "./live.ts";
import { apart, label, onScreen, pixel, surrogateColour } from "./marks.ts";
import { finite, started, type Surrogate } from "./types.ts";

const RINGS = [1, 2 / 3, 1 / 3];

interface Look {
  colour: string;
  opacity: number;
  /** A parabola that does not open upward is dashed, so that colour is not the only warning. */
  dash: number[];
  /** How far it has grown out of the tangent, from 0 to 1. */
  grown: number;
  labelled: boolean;
}

function drawParabola(painter: Painter, { view, theme }: Scene, surrogate: Surrogate, look: Look): void {
  const { center: [centre], value, slope: [slope], curvature: [[curvature]], vertex: [vertex] } = surrogate;
  if (slope === null || curvature === null) return;
  const height = (x: number) => value + slope * (x - centre) + look.grown * curvature * (x - centre) ** 2 / 2;
  const points = range(-2, view.width + 4, 2).map((px) => [px, view.y(height(view.x.invert(px)))] as Point)
    .map(([px, py]): Point => [px, Math.max(-1e4, Math.min(1e4, py))]);
  painter.path(line(points), { stroke: look.colour, width: 2.5, opacity: look.opacity, dash: look.dash });
  if (look.grown < 1) return;
  if (look.labelled) {
    const clear = points.filter(([, py]) => py > 70 && py < view.height - 60);
    const side = (slope > 0) === (curvature > 0) ? "left" : "right";
    const end = side === "left" ? clear[0] : clear.at(-1);
    const text = surrogate.shape === "cap" ? "opens downward" : `curvature ${number(curvature, 3)}`;
    if (end) label(painter, view, theme, text, end, look.colour, side);
  }
  if (vertex === null) return;
  const tip = pixel(view, [vertex], height(vertex));
  const guide = { stroke: look.colour, dash: [2, 5], width: 1.5, opacity: 0.7 * look.opacity };
  painter.path(line([[tip[0], 0], [tip[0], view.height]]), guide);
  drawVertex(painter, { view, theme }, tip, pixel(view, [centre], value), look);
}

/** Level curves around the vertex: ellipses, or at a saddle hyperbolas. The outermost passes through the centre. */
function levelCurves(
  centre: number[],
  vertex: number[],
  [[xx, xy], [, yy]]: number[][],
  size: number,
): number[][][] {
  const angle = Math.atan2(2 * xy, xx - yy) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const first = xx * cos ** 2 + 2 * xy * cos * sin + yy * sin ** 2;
  const second = xx * sin ** 2 - 2 * xy * cos * sin + yy * cos ** 2;
  const [dx, dy] = [centre[0] - vertex[0], centre[1] - vertex[1]];
  const level = Math.abs(xx * dx ** 2 + 2 * xy * dx * dy + yy * dy ** 2);
  const [long, wide] = [first, second].map((curvature) => size * Math.sqrt(level / Math.abs(curvature)));
  const place = (u: number, v: number) => [
    vertex[0] + u * long * cos - v * wide * sin,
    vertex[1] + u * long * sin + v * wide * cos,
  ];
  if (first * second > 0) {
    return [range(121).map((at) => place(Math.cos(at * Math.PI / 60), Math.sin(at * Math.PI / 60)))];
  }
  const ts = range(-2.5, 2.51, 0.05);
  return [1, -1].flatMap((side) => [
    ts.map((t) => place(side * Math.cosh(t), Math.sinh(t))),
    ts.map((t) => place(Math.sinh(t), side * Math.cosh(t))),
  ]);
}

function drawBowl(painter: Painter, { view, theme }: Scene, surrogate: Surrogate, look: Look): void {
  const { center, vertex, curvature, shape } = surrogate;
  if (!finite(vertex) || !curvature.every(finite)) return;
  for (const size of RINGS) {
    const curves = levelCurves(center, vertex, curvature, size * look.grown);
    const data = curves.map((curve) => line(curve.map((point) => pixel(view, point)))).join("");
    if (shape !== "saddle") painter.path(data, { fill: look.colour, opacity: 0.07 * look.opacity });
    painter.path(data, {
      stroke: look.colour,
      width: size === 1 ? 2 : 1,
      dash: look.dash,
      opacity: look.opacity,
    });
  }
  const [from, tip] = [pixel(view, center), pixel(view, vertex)];
  painter.path(line([from, tip]), { stroke: look.colour, dash: [2, 5], width: 1.5, opacity: look.opacity });
  drawVertex(painter, { view, theme }, tip, from, look);
}

function drawVertex(
  painter: Painter,
  { view, theme }: Pick<Scene, "view" | "theme">,
  tip: Point,
  from: Point,
  look: Look,
) {
  painter.circle(...tip, 4.5, { fill: theme.paper, stroke: look.colour, width: 2, opacity: look.opacity });
  if (look.labelled && onScreen(view, tip) && apart(tip, from) > 28) {
    // In the corner that neither the hop nor an arrow along it crosses.
    const at: Point = [tip[0], tip[1] + (from[1] < tip[1] ? 16 : -16)];
    label(painter, view, theme, "vertex", at, look.colour, from[0] < tip[0] ? "left" : "right");
  }
}

export const parabola: Layer = {
  sheet: "front",
  title: "Parabola",
  draw(painter, scene) {
    const { session, frame, theme, glide } = scene;
    const trying = scene.live && live(session).draft.value;
    const surrogate = (trying ? live(session).aheadOf(frame)?.start : started(frame.state))?.surrogate;
    if (!surrogate) return;
    const used = !trying && frame.state.phase === "update";
    // A parabola that led astray stays strong, since it is the explanation.
    const fades = used && ["running", "converged"].includes(frame.state.status);
    (surrogate.center.length === 1 ? drawParabola : drawBowl)(painter, scene, surrogate, {
      colour: surrogateColour(theme, surrogate.shape),
      dash: surrogate.shape === "bowl" ? [] : [9, 6],
      opacity: fades ? 1 - 0.65 * glide : 1,
      grown: trying || used ? 1 : glide,
      // In a race, the runners' names need the room.
      labelled: !fades && !live(session).ahead.value?.rivals.length,
    });
  },
};
