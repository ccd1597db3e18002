import {
  type Dots,
  FONT,
  type Painter,
  SMALLEST_DRAWN_DOT,
  type Style,
  type TextStyle,
  unpack,
} from "./painter.ts";
import { ONE_PIXEL, rasterise } from "./raster.ts";

export class CanvasPainter implements Painter {
  readonly #context: CanvasRenderingContext2D;
  readonly #scratch = document.createElement("canvas");
  #pixels?: ImageData;
  #drawn: unknown[] = [];
  #ratio = 1;

  /** A `live` painter gives the smallest dots one pixel each, so that a dense screen can pan a million. */
  constructor(readonly canvas: HTMLCanvasElement, readonly live = false) {
    this.#context = canvas.getContext("2d")!;
  }

  /** Clears the canvas for a picture of this size, with `ratio` canvas pixels to a pixel. */
  begin(width: number, height: number, ratio: number): void {
    resize(this.canvas, Math.round(width * ratio), Math.round(height * ratio));
    this.#ratio = ratio;
    this.#context.reset();
    this.#context.scale(ratio, ratio);
    this.#context.lineCap = this.#context.lineJoin = "round";
    this.#context.textBaseline = "middle";
  }

  path(data: string, style: Style): void {
    this.#paint(new Path2D(data), style);
  }

  circle(x: number, y: number, radius: number, style: Style): void {
    const shape = new Path2D();
    shape.arc(x, y, radius, 0, 2 * Math.PI);
    this.#paint(shape, style);
  }

  text(text: string, x: number, y: number, style: TextStyle): void {
    const context = this.#context;
    context.save();
    context.translate(x, y);
    context.font = `${style.bold ? 700 : 400} ${style.size ?? 11}px ${FONT}`;
    context.textAlign = style.anchor === "middle" ? "center" : style.anchor ?? "start";
    if (style.halo) {
      context.strokeStyle = style.halo;
      context.lineWidth = 3;
      context.strokeText(text, 0, 0);
    }
    context.fillStyle = style.fill;
    context.fillText(text, 0, 0);
    context.restore();
  }

  dots(dots: Dots): void {
    const { x, y, view, colours, radius } = dots;
    if (radius < SMALLEST_DRAWN_DOT) {
      const ratio = this.live && radius <= ONE_PIXEL
        ? Math.min(this.#ratio, ONE_PIXEL / radius)
        : this.#ratio;
      // An update moves no point, and a picture's pixels never change their colour.
      const drawn = [x, y, view, colours, radius, dots.opacity, ratio];
      if (!this.#pixels || drawn.some((part, at) => part !== this.#drawn[at])) {
        this.#pixels = rasterise(dots, ratio, this.#pixels);
        this.#drawn = drawn;
      }
      return this.image(this.#pixels, 0, 0, this.#pixels.width / ratio, this.#pixels.height / ratio);
    }
    const context = this.#context;
    const [left, right] = view.x.domain();
    const [bottom, top] = view.y.domain();
    let current = -1;
    context.save();
    context.globalAlpha = dots.opacity;
    for (let row = 0; row < x.length; row++) {
      if (!(x[row] >= left && x[row] <= right && y[row] >= bottom && y[row] <= top)) continue;
      const colour = typeof colours === "number" ? colours : colours[row];
      if (colour !== current) context.fillStyle = unpack(current = colour);
      context.beginPath();
      context.arc(view.x(x[row]), view.y(y[row]), radius, 0, 2 * Math.PI);
      context.fill();
    }
    context.restore();
  }

  image(pixels: ImageData, x: number, y: number, width: number, height: number): void {
    resize(this.#scratch, pixels.width, pixels.height);
    this.#scratch.getContext("2d")!.putImageData(pixels, 0, 0);
    this.#context.drawImage(this.#scratch, x, y, width, height);
  }

  #paint(shape: Path2D, { fill, stroke, width = 1, dash = [], opacity = 1 }: Style): void {
    const context = this.#context;
    context.globalAlpha = opacity;
    if (fill) {
      context.fillStyle = fill;
      context.fill(shape, "evenodd");
    }
    if (stroke) {
      context.strokeStyle = stroke;
      context.lineWidth = width;
      context.setLineDash(dash);
      context.stroke(shape);
      context.setLineDash([]);
    }
    context.globalAlpha = 1;
  }
}

/** Setting a canvas's size reallocates it, even to the size that it has. */
function resize(canvas: HTMLCanvasElement, width: number, height: number): void {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}
