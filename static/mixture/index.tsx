import { inspectorTabs, pointColours } from "../clustering/slots.ts";
import type { Feature } from "../run/feature.tsx";
import { lazy } from "../ui/index.ts";
import { previewOf } from "./preview.ts";

export const feature: Feature = {
  methods: [{
    name: "mixture",
    title: "Mixture",
    page: "/",
    load: async () => (await import("./method.ts")).mixture,
  }],
  fills: [
    inspectorTabs.with({
      id: "weights",
      title: "Weights",
      when: (state) => "log_likelihood" in state,
      Panel: lazy(async () => (await import("./weights.tsx")).Weights),
    }),
    pointColours.with(({ session, live }) => live ? previewOf(session).colours.value : null),
  ],
};
