import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { root } from "./api.ts";
import type { Session } from "./session.ts";

export const embedded = document.documentElement.dataset.embed === "true";

const here = () => ({ path: location.pathname.slice(root.length) || "/" });

/** The page that was last asked for. It is a new object on every navigation. */
export const visit = signal(here());

/** The run that the header's actions apply to. */
export const pageSession = signal<Session | null>(null);

addEventListener("popstate", () => visit.value = here());

export function navigate(path: string): void {
  history.pushState(null, "", root + path);
  visit.value = here();
  scrollTo(0, 0);
}

/** The props of an anchor that opens a page of this app without a reload. */
export function link(path: string) {
  return {
    href: root + path,
    onClick(event: MouseEvent) {
      if (event.metaKey || event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      navigate(path);
    },
  };
}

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
