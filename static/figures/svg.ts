import { type Dots, FONT, type Painter, type Style, type TextStyle, unpack } from "../plot/painter.ts";
import { rasterise } from "../plot/raster.ts";

const SVG = "http://www.w3.org/2000/svg";
const XLINK = "http://www.w3.org/1999/xlink";

/** More dots than this would make a file that slide programs choke on, so they become one image. */
const MOST_DOTS = 20_000;
const IMAGE_RATIO = 3;

/** From the middle of a line of text down to its baseline, in ems. Slide programs ignore `dominant-baseline`. */
const BASELINE_DROP = 0.32;

/** What XML cannot hold, even escaped. */
const UNWRITABLE = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;

type Attributes = Record<string, string | number | undefined>;

function add(parent: Element, name: string, attributes: Attributes): Element {
  const element = parent.appendChild(parent.ownerDocument.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) {
      element.setAttribute(key, `${typeof value === "number" ? +value.toFixed(3) : value}`);
    }
  }
  return element;
}

const paint = ({ fill, stroke, width, dash, opacity }: Style): Attributes => ({
  fill: fill ?? "none",
  "fill-opacity": fill && opacity,
  stroke,
  "stroke-width": stroke && width,
  "stroke-opacity": stroke && opacity,
  "stroke-dasharray": dash?.join(" "),
});

/** Draws into an SVG document, in which text stays text. */
export class SvgPainter implements Painter {
  readonly #svg = document.implementation.createDocument(SVG, "svg").documentElement;
  readonly #marks: Element;

  constructor(width: number, height: number, title: string) {
    for (
      const [key, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}`, role: "img" })
    ) {
      this.#svg.setAttribute(key, `${value}`);
    }
    add(this.#svg, "title", {}).textContent = title.replace(UNWRITABLE, " ");
    add(add(this.#svg, "clipPath", { id: "paper" }), "rect", { width, height });
    this.#marks = add(this.#svg, "g", {
      "clip-path": "url(#paper)",
      "fill-rule": "evenodd",
      "stroke-linecap": "round",
      "stroke-linejoin": "round",
      "font-family": FONT,
    });
  }

  path(data: string, style: Style): void {
    if (data) add(this.#marks, "path", { d: data, ...paint(style) });
  }

  circle(x: number, y: number, radius: number, style: Style): void {
    if (Number.isFinite(x + y)) add(this.#marks, "circle", { cx: x, cy: y, r: radius, ...paint(style) });
  }

  text(text: string, x: number, y: number, { fill, size = 11, bold, anchor, halo }: TextStyle): void {
    if (!Number.isFinite(x + y)) return;
    const place = {
      x,
      y: y + BASELINE_DROP * size,
      "font-size": size,
      "font-weight": bold ? "bold" : undefined,
      "text-anchor": anchor,
    };
    // Slide programs ignore `paint-order` too, so a halo is a second copy underneath.
    const outline = halo ? [{ fill: "none", stroke: halo, "stroke-width": 3, "aria-hidden": "true" }] : [];
    for (const look of [...outline, { fill }]) {
      add(this.#marks, "text", { ...place, ...look }).textContent = text.replace(UNWRITABLE, " ");
    }
  }

  dots(dots: Dots): void {
    const { x, y, view, colours, radius, opacity } = dots;
    const [left, right] = view.x.domain();
    const [bottom, top] = view.y.domain();
    const rows: number[] = [];
    for (let row = 0; row < x.length; row++) {
      if (!(x[row] >= left && x[row] <= right && y[row] >= bottom && y[row] <= top)) continue;
      if (rows.push(row) > MOST_DOTS) {
        return this.image(rasterise(dots, IMAGE_RATIO), 0, 0, view.width, view.height);
      }
    }
    const group = add(this.#marks, "g", { class: "points", "fill-opacity": opacity });
    for (const row of rows) {
      const fill = unpack(typeof colours === "number" ? colours : colours[row]);
      add(group, "circle", { cx: view.x(x[row]), cy: view.y(y[row]), r: radius, fill });
    }
  }

  image(pixels: ImageData, x: number, y: number, width: number, height: number): void {
    const canvas = Object.assign(document.createElement("canvas"), {
      width: pixels.width,
      height: pixels.height,
    });
    canvas.getContext("2d")!.putImageData(pixels, 0, 0);
    add(this.#marks, "image", { x, y, width, height, preserveAspectRatio: "none" })
      .setAttributeNS(XLINK, "xlink:href", canvas.toDataURL());
  }

  toBlob(): Blob {
    return new Blob([new XMLSerializer().serializeToString(this.#svg)], { type: "image/svg+xml" });
  }
}
