import type { Feature } from "../core/registry.ts";
import { kmeans } from "./method.tsx";

export const feature: Feature = {
  methods: [{ name: "kmeans", title: "k-means", clusters: true, load: () => Promise.resolve(kmeans) }],
};
