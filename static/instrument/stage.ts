import { effect, type ReadonlySignal, signal } from "@preact/signals";
import { reducedMotion, theme } from "../core/theme.ts";
import { CanvasPainter } from "../plot/canvas.ts";
import { viewOf } from "../plot/view.ts";
import type { Frame } from "../run/method.ts";
import { glideMs } from "../run/player.ts";
import { drawSheet, ease, type Scene, type Sheet, SHEETS } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import type { Size } from "../ui/hooks.ts";

/** Keeps the canvases in `element` painted with the session's picture. Returns a function that stops it. */
export function stage(element: HTMLElement, session: Session, size: ReadonlySignal<Size>): () => void {
  const painters = [...element.querySelectorAll("canvas")].map((canvas) => new CanvasPainter(canvas, true));
  const glide = signal(1);
  const stale = new Set<Sheet>(SHEETS);
  const watchers = new Map<Sheet, () => void>();
  let shown: Frame | null = null;
  let glideStart = -Infinity;
  let request = 0;

  // Each field reads a signal, so that a sheet depends on just what its layers use.
  const scene: Scene = {
    session,
    live: true,
    get frame() {
      return session.frame.value!;
    },
    get view() {
      return session.viewport.view.value!;
    },
    get theme() {
      return theme.value;
    },
    get glide() {
      return glide.value;
    },
  };

  function schedule(): void {
    request ||= requestAnimationFrame(tick);
  }

  /** Paints now, and marks the sheet stale when anything that was read changes. */
  function paint(sheet: Sheet): void {
    const painter = painters[SHEETS.indexOf(sheet)];
    let painted = false;
    watchers.get(sheet)?.();
    const watcher = effect(() => {
      if (painted) {
        stale.add(sheet);
        return schedule();
      }
      painted = true;
      painter.begin(scene.view.whole.width, scene.view.whole.height, size.value.scale * devicePixelRatio);
      drawSheet(painter, scene, sheet);
    });
    watchers.set(sheet, watcher);
  }

  function tick(now: number): void {
    const frame = session.frame.peek();
    if (!frame || !session.viewport.view.peek()) return void (request = 0);
    if (frame !== shown) {
      const follows = shown?.state.id === frame.state.id && shown.state.step + 1 === frame.state.step;
      glideStart = follows && !reducedMotion.peek() ? now : -Infinity;
      shown = frame;
    }
    const time = Math.min(1, (now - glideStart) / glideMs());
    glide.value = ease(time);
    request = 0;
    for (const sheet of SHEETS) if (stale.delete(sheet)) paint(sheet);
    element.dataset.step = `${frame.state.step}`;
    if (time < 1) schedule();
  }

  const stop = effect(() => {
    const { width, height } = size.value;
    if (width && height) session.viewport.view.value = viewOf(session.viewport.window.value, width, height);
  });
  const wake = effect(() => {
    if (session.frame.value && session.viewport.view.value) schedule();
  });

  return () => {
    for (const dispose of [stop, wake, ...watchers.values()]) dispose();
    cancelAnimationFrame(request);
  };
}
