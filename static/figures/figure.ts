/** The plot as it is on screen, over a caption. */

import { number } from "../core/format.ts";
import type { Theme } from "../core/theme.ts";
import { CanvasPainter } from "../plot/canvas.ts";
import { line, type Painter, rectangle } from "../plot/painter.ts";
import type { Frame } from "../run/method.ts";
import { drawStill } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { SvgPainter } from "./svg.ts";

const CAPTION_HEIGHT = 44;
const MARGIN = 14;
/** Narrower than this, a caption has room for the step and J only, in smaller type. */
const ROOMY = 560;

/** The longer side of a PNG: 27 cm at 300 dots an inch. */
export const PNG_PIXELS = 3200;

const INTERLUDES: Record<string, string> = {
  new: "Data",
  points: "New points",
  settings: "New settings",
  escape: "Escape",
};

/** A moment of an animation. */
export interface Moment {
  glide?: number;
  /** How much of the run has gone by, from 0 to 1. */
  progress?: number;
}

export class Figure {
  readonly width: number;
  readonly height: number;
  readonly #plotHeight: number;

  constructor(readonly session: Session, readonly theme: Theme, readonly captioned: boolean) {
    const view = session.viewport.view.peek()!.whole;
    this.width = Math.round(view.width);
    this.#plotHeight = Math.round(view.height);
    this.height = this.#plotHeight + (captioned ? CAPTION_HEIGHT : 0);
  }

  /** The width and height of an image whose longer side has so many pixels. */
  sizeAt(pixels: number): number[] {
    return [this.width, this.height].map((length) => Math.round(length * this.#ratioAt(pixels)));
  }

  paint(canvas: HTMLCanvasElement, pixels: number, frame: Frame, moment: Moment = {}): void {
    const painter = new CanvasPainter(canvas);
    painter.begin(this.width, this.height, this.#ratioAt(pixels));
    // Rounding the size can leave a sliver of canvas beyond the picture.
    painter.path(rectangle(0, 0, this.width + 1, this.height + 1), { fill: this.theme.paper });
    this.#draw(painter, frame, moment);
  }

  svg(frame: Frame): Blob {
    const painter = new SvgPainter(this.width, this.height, frame.method.sentence(frame));
    this.#draw(painter, frame, {});
    return painter.toBlob();
  }

  png(frame: Frame): Promise<Blob> {
    const canvas = document.createElement("canvas");
    this.paint(canvas, PNG_PIXELS, frame);
    return new Promise((resolve, reject) =>
      canvas.toBlob((blob) => blob ? resolve(blob) : reject(new Error("The browser could not make the PNG.")))
    );
  }

  #ratioAt(pixels: number): number {
    return pixels / Math.max(this.width, this.height);
  }

  #draw(painter: Painter, frame: Frame, { glide, progress }: Moment): void {
    const { width, theme } = this;
    const top = this.#plotHeight;
    drawStill(painter, this.session, { frame, width, height: top, theme, glide });
    if (!this.captioned) return;
    painter.path(rectangle(0, top, width + 1, CAPTION_HEIGHT + 1), { fill: theme.paper });
    painter.path(line([[0, top], [width, top]]), { stroke: theme.neutral, opacity: 0.5 });
    if (progress) painter.path(rectangle(0, top - 1, width * progress, 3), { fill: theme.accent });

    const { step, iteration, J } = caption(frame);
    const middle = top + CAPTION_HEIGHT / 2 + 1;
    const style = { fill: theme.ink, size: width < ROOMY ? 13 : 17, bold: true };
    painter.text(step, MARGIN, middle, style);
    painter.text(J, width - MARGIN, middle, { ...style, anchor: "end" });
    if (width >= ROOMY) {
      painter.text(iteration, width / 2, middle, { fill: theme.muted, size: 14, anchor: "middle" });
    }
  }
}

function caption({ state, method }: Frame) {
  const action = method.card(state).find(({ phase }) => phase === state.phase)?.action ??
    INTERLUDES[state.phase];
  const status = state.status === "running" ? "" : `, ${state.status.replace("-", " ")}`;
  return {
    step: `Step ${state.step}: ${action}`,
    iteration: `Iteration ${state.iteration}${status}`,
    J: state.J === null ? "" : `${method.symbol} = ${number(state.J, 6)}`,
  };
}
