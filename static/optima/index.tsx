import type { Feature } from "../core/registry.ts";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  RunActions: lazy(async () => (await import("./actions.tsx")).Actions),
  tells: ["no-escape"],
  Overlay: lazy(async () => (await import("./actions.tsx")).Working),
  tabs: [{
    title: "Choose k",
    when: (state) => state.settings.k !== undefined,
    Panel: lazy(async () => (await import("./choose-k.tsx")).ChooseK),
  }],
};
