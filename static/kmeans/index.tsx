import type { Feature } from "../core/registry.ts";
import { kmeans } from "./method.ts";
import { NewtonPanel } from "./newton.tsx";

export const feature: Feature = {
  methods: [{ name: "kmeans", title: "k-means", clusters: true, load: () => Promise.resolve(kmeans) }],
  tabs: [{ title: "Newton", when: (state) => state.method === "kmeans", Panel: NewtonPanel }],
};
