/** A lesson's picture in the list: a still of one of its own runs. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { theme } from "../core/theme.ts";
import { CanvasPainter } from "../plot/canvas.ts";
import { padded } from "../plot/view.ts";
import { drawStill, SPOILERS } from "../run/scene.ts";
import { Session } from "../run/session.ts";
import { useLoaded } from "../ui/index.ts";
import { fetchScene, type Outline } from "./library.ts";

const [WIDTH, HEIGHT] = [390, 470];
/** The axes' labels lie in this share of each side, which is cropped. */
const CROP = 0.12;

async function pose({ slug, cover }: Outline, signal: AbortSignal): Promise<Session> {
  const scene = await fetchScene(slug, cover.scene - 1, signal);
  const session = new Session();
  session.hidden.value = SPOILERS;
  await session.open(scene.runs[Math.min(cover.run, scene.runs.length) - 1], {
    step: cover.step ?? undefined,
  });
  const window = { ...session.viewport.window.peek(), ...scene.window };
  session.viewport.fit({ ...window, x: padded(window.x, CROP / 2), y: padded(window.y, CROP) });
  return session;
}

export function Cover({ lesson }: { lesson: Outline }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { value: session } = useLoaded((signal) => lesson.scenes.length ? pose(lesson, signal) : null, []);
  useLayoutEffect(() => {
    const frame = session?.frame.peek();
    if (!frame) return;
    const painter = new CanvasPainter(canvas.current!);
    painter.begin(WIDTH, HEIGHT, devicePixelRatio);
    drawStill(painter, session!, { frame, width: WIDTH, height: HEIGHT, theme: theme.value });
  }, [session, theme.value]);
  return (
    <div class="lesson-cover" style={{ "--crop": CROP }} data-drawn={session !== null}>
      <canvas ref={canvas} aria-hidden="true" />
    </div>
  );
}
