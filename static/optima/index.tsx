import { inspectorTabs, runActions } from "../clustering/slots.ts";
import { notesToldElsewhere, overlays } from "../instrument/index.ts";
import type { Feature } from "../run/feature.tsx";
import { lazy } from "../ui/index.ts";

export const feature: Feature = {
  fills: [
    runActions.with(lazy(async () => (await import("./actions.tsx")).Actions)),
    overlays.with(lazy(async () => (await import("./actions.tsx")).Working)),
    notesToldElsewhere.with("no-escape"),
    inspectorTabs.with({
      id: "choose-k",
      title: "Choose k",
      Panel: lazy(async () => (await import("./choose-k.tsx")).ChooseK),
    }),
  ],
};
