import { inspectorTabs } from "../clustering/slots.ts";
import type { State } from "../core/types.ts";
import type { Feature } from "../run/feature.tsx";
import { kmeans } from "./method.ts";
import { NewtonPanel } from "./newton.tsx";
import { VariancePanel } from "./variance.tsx";

const when = (state: State) => state.method === "kmeans";

export const feature: Feature = {
  methods: [{ name: "kmeans", title: "k-means", page: "/", load: () => Promise.resolve(kmeans) }],
  fills: [
    inspectorTabs.with({ id: "variance", title: "Variance", when, Panel: VariancePanel }),
    inspectorTabs.with({ id: "newton", title: "Newton", when, Panel: NewtonPanel }),
  ],
};
