import type { Feature } from "../run/feature.tsx";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  pages: [
    { path: "/lessons", title: "Lessons", Page: lazy(async () => (await import("./contents.tsx")).Contents) },
    { path: "/lessons/*", Page: lazy(async () => (await import("./lesson.tsx")).LessonPage) },
  ],
};
