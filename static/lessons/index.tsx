import type { Feature } from "../core/registry.ts";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  routes: [
    { pattern: /^\/lessons$/, Page: lazy(async () => (await import("./contents.tsx")).Contents) },
    { pattern: /^\/lessons\/([^/]+)$/, Page: lazy(async () => (await import("./lesson.tsx")).LessonPage) },
  ],
};
