import { inspectorTabs } from "../clustering/slots.ts";
import type { Feature } from "../run/feature.tsx";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  fills: [
    inspectorTabs.with({
      id: "slice",
      title: "Slice",
      Panel: lazy(async () => (await import("./panel.tsx")).SlicePanel),
    }),
  ],
};
