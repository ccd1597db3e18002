import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Session } from "../run/session.ts";
import { Slots } from "../run/feature.tsx";
import { readoutPanels } from "./slots.ts";

interface Props {
  session: Session;
  /** The page's heading, for screen readers. */
  title: string;
  /** `Section`s for the left column. */
  setup: ComponentChildren;
  /** The middle column: a `.toolbar`, a `Plot` and a `Transport`. */
  children: ComponentChildren;
  /** Panels for the right column. */
  readout: ComponentChildren;
}

/** The three columns of a page, which stack on a phone. */
export function Workbench({ session, title, setup, children, readout }: Props) {
  const stage = useRef<HTMLDivElement>(null);
  // Where the columns stack, new data is chosen far below the plot that shows it.
  useEffect(() => void stage.current!.scrollIntoView({ block: "nearest" }), [session.id.value]);
  return (
    <main class="workbench">
      <h1 class="visually-hidden">{title}</h1>
      <div ref={stage} class="panel stage">{children}</div>
      <div class="readout">
        {session.frame.value && <Slots of={readoutPanels} session={session} />}
        {readout}
      </div>
      <div class="setup">{setup}</div>
    </main>
  );
}
