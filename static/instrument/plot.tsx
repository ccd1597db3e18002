import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Interaction, listen } from "../plot/gestures.ts";
import { Slots } from "../run/feature.tsx";
import { SHEETS } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { useSize } from "../ui/hooks.ts";
import { abovePlot, overlays } from "./slots.ts";
import { stage } from "./stage.ts";

interface Props {
  session: Session;
  /** Replaces the method's own; `{}` leaves only pan and zoom. */
  interaction?: Interaction;
  /** For a page whose own text explains the run: no notes or banners cover the picture. */
  quiet?: boolean;
  /** HTML over the plot. */
  children?: ComponentChildren;
}

/** A bar along the top, which the style sheet holds back until a request has taken a while. */
function Waiting({ session }: { session: Session }) {
  return session.busy.value ? <div class="waiting progress unknown" /> : null;
}

/** A run's picture. It fills the space that its parent gives it. */
export function Plot({ session, interaction, quiet, children }: Props) {
  const surface = useRef<HTMLDivElement>(null);
  const given = useRef(interaction);
  given.current = interaction;
  const size = useSize(surface);

  useLayoutEffect(() => stage(surface.current!, session, size), [session]);
  useLayoutEffect(() => {
    const current = () =>
      given.current ?? session.interaction.peek() ?? session.frame.peek()?.method.interaction?.(session) ??
        {};
    return listen(surface.current!, session.viewport, current);
  }, [session]);

  const frame = session.frame.value;
  const Overlay = frame?.method.Overlay;
  return (
    <>
      <Slots of={abovePlot} session={session} />
      <div class="plot">
        <div
          ref={surface}
          class="plot-surface"
          data-testid="plot"
          role="img"
          aria-label={`Plot. ${frame?.method.sentence(frame) ?? "Loading."}`}
        >
          {SHEETS.map((sheet) => <canvas key={sheet} data-sheet={sheet} />)}
        </div>
        <div class="plot-overlay">
          {Overlay && <Overlay session={session} quiet={quiet} />}
          {frame && <Slots of={overlays} session={session} quiet={quiet} />}
          {children}
          <Waiting session={session} />
        </div>
      </div>
    </>
  );
}
