import type { Feature } from "../core/registry.ts";
import type { State } from "../core/types.ts";
import { kmeans } from "./method.ts";
import { NewtonPanel } from "./newton.tsx";
import { VariancePanel } from "./variance.tsx";

const when = (state: State) => state.method === "kmeans";

export const feature: Feature = {
  methods: [{ name: "kmeans", title: "k-means", clusters: true, load: () => Promise.resolve(kmeans) }],
  tabs: [{ title: "Variance", when, Panel: VariancePanel }, { title: "Newton", when, Panel: NewtonPanel }],
};
