import type { ScaleLinear } from "d3-scale";
import { number } from "../core/format.ts";
import { line, type Painter } from "../plot/painter.ts";
import type { Frame } from "../run/method.ts";
import type { Layer, Scene } from "../run/scene.ts";

/** The titles of the axes. With `y` null, there is no vertical axis. */
type Titles<F extends Frame = Frame> = (scene: Scene<F>) => { x: string; y: string | null };

const EDGE = 26;

function ticks(scale: ScaleLinear<number, number>, length: number, spacing: number) {
  const values = scale.ticks(Math.max(4, length / spacing));
  const largest = Math.max(...values.map(Math.abs));
  const digits = Math.ceil(Math.log10(largest / (values[1] - values[0]))) + 2 || 4;
  return values.map((value) => ({
    at: scale(value),
    text: number(value, Math.min(Math.max(digits, 2), 16)),
  }));
}

const xTicks = ({ view }: Scene) => ticks(view.x, view.width, 100);
const yTicks = ({ view }: Scene) => ticks(view.y, view.height, 100);

function drawGrid(painter: Painter, scene: Scene, vertical: boolean): void {
  const { width, height } = scene.view;
  const lines = [
    ...xTicks(scene).map(({ at }) => line([[at, 0], [at, height]])),
    ...(vertical ? yTicks(scene) : []).map(({ at }) => line([[0, at], [width, at]])),
  ];
  painter.path(lines.join(""), { stroke: scene.theme.grid });
}

function drawLabels(painter: Painter, scene: Scene, titles: ReturnType<Titles>): void {
  const { view: { width, height }, theme } = scene;
  const style = { fill: theme.muted, halo: theme.paper };
  const title = { ...style, size: 12, bold: true };
  for (const { at, text } of xTicks(scene)) {
    if (at > EDGE && at < width - EDGE) painter.text(text, at, height - 11, { ...style, anchor: "middle" });
  }
  painter.text(titles.x, width - 10, height - 29, { ...title, anchor: "end" });
  if (titles.y === null) return;
  for (const { at, text } of yTicks(scene)) {
    if (at > EDGE + 8 && at < height - EDGE) painter.text(text, 8, at, style);
  }
  painter.text(titles.y, 8, 15, title);
}

/** Grid lines, to go under everything else. */
export const grid = <F extends Frame>(titles: Titles<F>): Layer<F> => ({
  sheet: "back",
  draw: (painter, scene) => drawGrid(painter, scene, titles(scene).y !== null),
});

/** Tick labels and titles. They lie inside the plot, so that all of it can be clicked. */
export const axes = <F extends Frame>(titles: Titles<F>): Layer<F> => ({
  sheet: "points",
  draw: (painter, scene) => drawLabels(painter, scene, titles(scene)),
});
