import { useLayoutEffect, useRef } from "preact/hooks";
import { type Theme, theme } from "../core/theme.ts";
import { CanvasPainter } from "../plot/canvas.ts";
import type { Painter } from "../plot/painter.ts";
import { type Home, type View, viewOf } from "../plot/view.ts";
import { useSize } from "../ui/index.ts";

interface Props {
  home: Home;
  draw(painter: Painter, view: View, theme: Theme): void;
  /** It is drawn again when one of these changes. */
  keys: unknown[];
}

/** A still picture of a part of the plane, which belongs to no step. It fills its parent. */
export function Sketch({ home, draw, keys }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const painter = useRef<CanvasPainter | null>(null);
  const { width, height, scale } = useSize(canvas).value;
  const colours = theme.value;
  useLayoutEffect(() => {
    if (!width || !height) return;
    painter.current ??= new CanvasPainter(canvas.current!);
    painter.current.begin(width, height, scale * devicePixelRatio);
    draw(painter.current, viewOf(home, width, height), colours);
  }, [width, height, scale, colours, ...keys]);
  return <canvas ref={canvas} class="sketch" />;
}
