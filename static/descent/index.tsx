import type { Feature } from "../core/registry.ts";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  methods: [{
    name: "descent",
    title: "Descent",
    clusters: false,
    load: async () => (await import("./method.ts")).descent,
  }],
  routes: [{ pattern: /^\/functions$/, Page: lazy(async () => (await import("./page.tsx")).Opening) }],
};
