import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { root } from "../core/api.ts";
import type { Session } from "./session.ts";

/** The run that the header's actions apply to. */
export const pageSession = signal<Session | null>(null);

/** Makes this the page's run. With `address`, the address bar names it, so that a reload brings it back. */
export function usePageSession(session: Session, { address = true } = {}): void {
  const id = session.id.value;
  useLayoutEffect(() => {
    pageSession.value = session;
    return () => {
      if (pageSession.value === session) pageSession.value = null;
    };
  }, [session]);
  useLayoutEffect(() => {
    const path = `${root}/runs/${id}`;
    if (id && address && location.pathname !== path) history.replaceState(null, "", path);
  }, [id]);
}
