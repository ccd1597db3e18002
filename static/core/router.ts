import { signal } from "@preact/signals";
import { root } from "./api.ts";

export const embedded = document.documentElement.dataset.embed === "true";

/** On the lessons' static site, each page is a file that names its own path. */
const fixedPath = document.documentElement.dataset.path;

export function address(path: string): string {
  if (!fixedPath) return root + path;
  const [, slug, query = ""] = /^\/lessons\/([^/?]+)(.*)/.exec(path) ?? [];
  return slug
    ? `lesson-${slug}.html${query}`
    : ["/", "/lessons"].includes(path)
    ? "index.html"
    : "solver.html";
}

const here = () => ({ path: fixedPath || location.pathname.slice(root.length) || "/" });

/** The page that was last asked for. It is a new object on every navigation. */
export const visit = signal(here());

addEventListener("popstate", () => visit.value = here());

export function navigate(path: string): void {
  if (fixedPath) return location.assign(address(path));
  history.pushState(null, "", root + path);
  visit.value = here();
  scrollTo(0, 0);
}

/** The props of an anchor that opens a page of this app without a reload. */
export function link(path: string) {
  return {
    href: address(path),
    onClick(event: MouseEvent) {
      if (event.metaKey || event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      navigate(path);
    },
  };
}
