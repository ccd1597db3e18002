/** A lesson's picture in the list: a still of one of its own runs. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { Session } from "../core/session.ts";
import { theme } from "../core/theme.ts";
import { CanvasPainter } from "../plot/canvas.ts";
import { drawStill } from "../plot/scene.ts";
import { useLoaded } from "../ui/index.ts";
import { fetchScene, type Outline } from "./library.ts";

const SIZE = 380;
/** The axes and their labels lie in this margin, which is cropped. */
const MARGIN = 50;

async function pose({ slug, cover }: Outline, signal: AbortSignal): Promise<Session> {
  const scene = await fetchScene(slug, cover.scene - 1, signal);
  const session = new Session();
  session.hidden.value = ["Path ahead"];
  await session.open(scene.runs[Math.min(cover.run, scene.runs.length) - 1], {
    step: cover.step ?? undefined,
  });
  const window = { ...session.viewport.window.peek(), ...scene.window };
  session.viewport.fit(window);
  return session;
}

export function Cover({ lesson }: { lesson: Outline }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { value: session } = useLoaded((signal) => lesson.scenes.length ? pose(lesson, signal) : null, []);
  useLayoutEffect(() => {
    const frame = session?.frame.peek();
    if (!frame) return;
    const painter = new CanvasPainter(canvas.current!);
    painter.begin(SIZE, SIZE, devicePixelRatio);
    drawStill(painter, session!, { frame, width: SIZE, height: SIZE, theme: theme.value });
  }, [session, theme.value]);
  return (
    <div class="lesson-cover" style={{ "--crop": MARGIN / SIZE }} data-drawn={session !== null}>
      <canvas ref={canvas} aria-hidden="true" />
    </div>
  );
}
