/** Keeps the list of recent runs up to date with the page's run. */

import { effect, untracked } from "@preact/signals";
import { visit } from "../core/router.ts";
import type { State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { toast } from "../ui/index.ts";
import { describe, thumbnail } from "./describe.ts";
import { recentRuns } from "./kept.ts";

const SETTLE_MS = 600;

/** An example opens with its start, and perhaps its first half-step, already taken. */
const untouched = ({ revision, phase }: State) => revision <= 2 && phase !== "points" && phase !== "settings";

/** `arrived` says that the run took another's place on this page, as a copy or a solution does. */
function worthListing(session: Session, head: State, arrived: boolean): boolean {
  if (!head.editable || visit.value.path.startsWith("/lessons")) return false;
  if (recentRuns.find(head.id)) return true;
  const source = session.own.get(head.id);
  if (!source) return arrived;
  const readyMade = "example" in source || "function" in source || (!head.rows && "points" in source);
  return !(readyMade && untouched(head));
}

/** Returns a function that stops it. */
export function rememberRuns(session: Session): () => void {
  const first = session.id.peek();
  let before: State | null = null;
  let timer: number | undefined;

  function note(head: State): void {
    if (
      before?.editable === false && head.editable && before.dataset === head.dataset &&
      !session.own.has(head.id)
    ) {
      toast(
        `This is now your own copy. The ${before.frozen ? "shared snapshot" : "original"} stays as it was.`,
      );
    }
    before = head;
    clearTimeout(timer);
    if (!worthListing(session, head, head.id !== first)) return;
    const listed = recentRuns.find(head.id);
    const source: { example?: string } = { ...listed, ...session.own.get(head.id) };
    recentRuns.put({ ...listed, ...describe(head, source.example) });
    timer = setTimeout(() => {
      const entry = recentRuns.find(head.id);
      if (entry) recentRuns.put({ ...entry, thumbnail: thumbnail(session, session.frame.peek()!) });
    }, SETTLE_MS);
  }

  return effect(() => {
    const head = session.head.value;
    if (head) untracked(() => note(head));
  });
}
