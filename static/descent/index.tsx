import type { Feature } from "../run/feature.tsx";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  methods: [{
    name: "descent",
    title: "Descent",
    page: "/functions",
    load: async () => (await import("./method.ts")).descent,
  }],
  pages: [{
    path: "/functions",
    title: "Functions",
    Page: lazy(async () => (await import("./page.tsx")).Opening),
  }],
};
