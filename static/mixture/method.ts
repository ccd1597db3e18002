import { clusteringMethod, STARTS } from "../clustering/method.ts";
import { Responsibilities } from "./details.tsx";
import { cellsOfKMeans, collapses, components, weights } from "./layers.ts";
import { Settings } from "./settings.tsx";
import { card, sentence } from "./story.ts";

export const mixture = clusteringMethod({
  layers: [cellsOfKMeans, components, collapses, weights],
  card,
  sentence,
  blend: true,
  series: [{ field: "objective", label: "True objective" }],
  starts: { ...STARTS, kmeans: "From k-means" },
  Settings,
  Details: Responsibilities,
  cure: ({ code }, session) =>
    code === "collapsed" ? { label: "New start", run: () => session.restart() } : null,
});
