/** Turns mouse and touch on the plot into clicks, drags, pans and zooms. */

import { drag } from "d3-drag";
import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import { embedded } from "../core/router.ts";
import type { View, Viewport } from "./view.ts";

/** A place on the plot, in pixels (`px`, `py`) and in the plot's coordinates. */
export interface Pointer {
  px: number;
  py: number;
  x: number;
  y: number;
  view: View;
  touch: boolean;
}

export interface Drag {
  move(at: Pointer): void;
  /** `moved` is false if the press was only a click, which `click` then hears of too. */
  end(at: Pointer, moved: boolean): void;
}

export interface Interaction {
  /** Claims a press. Returning null leaves it to pan the plot. */
  grab?(at: Pointer): Drag | null;
  click?(at: Pointer): void;
  /** Null when the pointer leaves. Returns the CSS cursor to show. */
  hover?(at: Pointer | null): string | void;
}

const CLICK_SLACK = 4;

/** In an embed, the wheel and a single finger scroll the page around it. Ctrl or a pinch zooms. */
const meantForPlot = (event: MouseEvent | TouchEvent) =>
  "touches" in event
    ? event.touches.length > 1
    : event.type === "wheel"
    ? event.ctrlKey || event.metaKey
    : !event.button;

/** Returns a function that stops listening. */
export function listen(element: HTMLElement, viewport: Viewport, interaction: () => Interaction): () => void {
  const scale = () => viewport.view.peek()!.whole.width / element.clientWidth;
  let touch = false;

  function locate([left, top]: number[]): Pointer {
    const view = viewport.view.peek()!;
    const [px, py] = [left * scale(), top * scale()];
    return { px, py, x: view.x.invert(px), y: view.y.invert(py), view, touch };
  }

  const dragging = drag<HTMLElement, unknown>()
    .container(element)
    .clickDistance(CLICK_SLACK)
    .subject(({ x, y }) => {
      const handler = interaction().grab?.(locate([x, y]));
      return handler && { x, y, handler, moved: false };
    })
    .on("drag", ({ x, y, subject }) => {
      subject.moved ||= Math.hypot(x - subject.x, y - subject.y) > CLICK_SLACK;
      if (subject.moved) subject.handler.move(locate([x, y]));
    })
    .on("end", ({ x, y, subject }) => subject.handler.end(locate([x, y]), subject.moved));

  // The viewport holds the truth, so d3's running transform is only read for how much it has changed.
  let last = zoomIdentity;
  const zooming = zoom<HTMLElement, unknown>().clickDistance(CLICK_SLACK).on("zoom", ({ transform }) => {
    const factor = transform.k / last.k;
    interaction().hover?.(null);
    viewport.transform(
      factor,
      (transform.x - factor * last.x) * scale(),
      (transform.y - factor * last.y) * scale(),
    );
    last = transform;
  });
  if (embedded) {
    zooming.filter(meantForPlot);
    dragging.touchable(false);
  }

  const target = select(element)
    .property("__zoom", last)
    .on("pointerdown.plot", (event) => touch = event.pointerType !== "mouse")
    .on("click.plot", (event) => interaction().click?.(locate(pointer(event))))
    .on("pointermove.plot", (event) => {
      if (event.pointerType !== "mouse" || event.buttons) return;
      touch = false;
      element.style.cursor = interaction().hover?.(locate(pointer(event))) ?? "";
    })
    .on("pointerleave.plot", (event) => event.pointerType === "mouse" && interaction().hover?.(null))
    .call(dragging)
    .call(zooming)
    .on("dblclick.zoom", null);
  return () => target.on(".plot .drag .zoom", null);
}
