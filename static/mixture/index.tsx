import type { Feature } from "../core/registry.ts";
import { lazy } from "../ui/index.ts";
import { previewOf } from "./preview.ts";

export const feature: Feature = {
  methods: [{
    name: "mixture",
    title: "Mixture",
    clusters: true,
    load: async () => (await import("./method.ts")).mixture,
  }],
  tabs: [{
    title: "Weights",
    when: (state) => state.method === "mixture",
    Panel: lazy(async () => (await import("./weights.tsx")).Weights),
  }],
  pointColours: ({ session, live }) => live ? previewOf(session).colours.value : null,
};
