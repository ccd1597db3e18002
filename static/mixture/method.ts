import { clusteringMethod, STARTS } from "../clustering/method.ts";
import { number } from "../core/format.ts";
import { Responsibilities } from "./details.tsx";
import { cellsOfKMeans, collapses, components, weights } from "./layers.ts";
import { Settings } from "./settings.tsx";
import { card, sentence } from "./story.ts";
import { asMixture, type FittedForm, FORMS } from "./types.ts";

const ASSIGNMENTS = ["Soft assignment", "Hard assignment"];

const method = clusteringMethod({
  layers: [cellsOfKMeans, components],
  card,
  sentence,
  objective: "J is an upper bound on the mean negative log-likelihood.",
  blend: true,
  series: [{ field: "objective", label: "True objective" }],
  starts: { ...STARTS, kmeans: "From k-means" },
  startFields: [
    { name: "weights", title: "Weights", placeholder: "1/2, 1/2", hint: "Leave it empty for equal ones." },
    {
      name: "covariances",
      title: "Variances, σ²",
      placeholder: "1, 4",
      hint: "One for each component, or (1, 4) (2, 2) for each column. Leave it empty for the data's own.",
    },
  ],
  frozen: (state) => asMixture(state).settings.hard ? "labels" : "responsibilities",
  otherRule(state) {
    const { hard } = asMixture(state).settings;
    return { own: ASSIGNMENTS[+hard], other: ASSIGNMENTS[+!hard], settings: { hard: !hard } };
  },
  widerSweep: { label: "Choose the covariance too", settings: { covariance: "auto" } },
  chosen({ covariance, variance }) {
    if (covariance) return FORMS[covariance as FittedForm];
    return variance ? `σ = ${number(Math.sqrt(variance as number), 3)}` : null;
  },
  Settings,
  Details: Responsibilities,
  cure: ({ code }, session) =>
    ["collapsed", "coincident"].includes(code) ? { label: "New start", run: () => session.restart() } : null,
});

// Words go on top, where no trail crosses them out.
export const mixture = { ...method, layers: [...method.layers, collapses, weights] };
