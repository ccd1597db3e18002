import { signal } from "@preact/signals";
import { root } from "./api.ts";

export const embedded = document.documentElement.dataset.embed === "true";

const here = () => ({ path: location.pathname.slice(root.length) || "/" });

/** The page that was last asked for. It is a new object on every navigation. */
export const visit = signal(here());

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
