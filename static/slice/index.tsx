import type { Feature } from "../core/registry.ts";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  tabs: [{ title: "Slice", Panel: lazy(async () => (await import("./panel.tsx")).SlicePanel) }],
};
