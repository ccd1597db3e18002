import { useLayoutEffect } from "preact/hooks";
import { legends } from "../clustering/slots.ts";
import { cardActions, readoutPanels } from "../instrument/slots.ts";
import type { Feature } from "../run/feature.tsx";
import type { Session } from "../run/session.ts";
import { Button, lazy } from "../ui/index.ts";
import { drawDraft } from "./marks.ts";
import { canBeTakenByHand, suitsHandWork, turnOf } from "./turn.ts";

export const YourTurn = lazy(async () => (await import("./your-turn.tsx")).YourTurn);

export function TurnButton({ session }: { session: Session }) {
  if (!canBeTakenByHand(session.state.value!)) return null;
  return (
    <Button
      icon="edit"
      label="Take the next half-step yourself"
      onClick={() => turnOf(session).active.value = true}
    >
      Your turn
    </Button>
  );
}

/** The browser's history entry remembers the run that is being practised, so that a reload carries on. */
function Panel({ session }: { session: Session }) {
  const { active } = turnOf(session);
  const run = session.id.value;
  useLayoutEffect(() => void (active.value ||= history.state?.practised === run), []);
  useLayoutEffect(() => {
    const timer = setTimeout(() => history.replaceState({ practised: active.value && run }, ""));
    return () => clearTimeout(timer);
  }, [active.value, run]);
  // The panel takes over the plot's clicks, so it steps aside for new data that it cannot ask about.
  const state = session.state.value;
  return active.value && state && suitsHandWork(state) ? <YourTurn session={session} /> : null;
}

export const feature: Feature = {
  pages: [
    { path: "/exercises", Page: lazy(async () => (await import("./sheet.tsx")).Sheet) },
    { path: "/practice/*/*", Page: lazy(async () => (await import("./practice.tsx")).Practice) },
  ],
  fills: [cardActions.with(TurnButton), readoutPanels.with(Panel), legends.with(drawDraft)],
};
