/** The part of a link's query that only a descent has. It is loaded with that method's code. */

import { live } from "../descent/live.ts";
import { RIVALS, SPANS } from "../descent/race.tsx";
import type { Session } from "../run/session.ts";

export function writeDescentLook(session: Session, query: URLSearchParams): void {
  const { rivals, span, showBasins } = live(session);
  for (const rival of rivals.value) {
    query.append("race", Object.entries(RIVALS).find(([, each]) => each === rival)![0]);
  }
  if (span.value !== Object.keys(SPANS)[0]) query.set("span", span.value);
  if (showBasins.value) query.set("basins", "1");
}

export function readDescentLook(session: Session, query: URLSearchParams): void {
  const { rivals, span, showBasins } = live(session);
  const known = new Map(Object.entries(RIVALS));
  rivals.value = [...new Set(query.getAll("race"))].flatMap((name) => known.get(name) ?? []);
  span.value = Object.keys(SPANS).find((known) => known === query.get("span")) ?? span.value;
  showBasins.value = query.has("basins");
}
