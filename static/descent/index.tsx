import { viewOptions } from "../instrument/index.ts";
import type { Feature } from "../run/feature.tsx";
import { lazy } from "../ui/index.ts";
import { FitLine } from "./fit-line.tsx";

export const feature: Feature = {
  methods: [{
    name: "descent",
    title: "Descent",
    page: "/functions",
    load: async () => (await import("./method.ts")).descent,
  }, {
    name: "regression",
    title: "Regression",
    page: "/functions",
    load: async () => (await import("./regression.ts")).regression,
  }],
  fills: [viewOptions.with(FitLine)],
  pages: [{
    path: "/functions",
    title: "Functions",
    Page: lazy(async () => (await import("./page.tsx")).Opening),
  }],
};
