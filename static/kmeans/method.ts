import type { ClusterFrame } from "../clustering/frame.ts";
import { change, clusteringMethod, convergence, START_LINE } from "../clustering/method.ts";
import { number, plural } from "../core/format.ts";
import type { State } from "../core/types.ts";
import type { CardLine } from "../run/method.ts";
import { batch, cells, spokes } from "./layers.ts";
import { cure, ruleOf, RuleSettings } from "./rules.tsx";

const UPDATES = {
  mean: {
    title: "Mean update",
    text: "each centroid to its points' mean",
    formula: String.raw`\mu_j \leftarrow \bar x_j = \tfrac{1}{n_j} \textstyle\sum_{i\,:\,c(i) = j} x_i`,
  },
  gradient: {
    title: "Gradient update",
    text: "each centroid down J's gradient",
    formula: String.raw`\mu_j \leftarrow \mu_j - h \, \tfrac{2 n_j}{m} (\mu_j - \bar x_j)`,
  },
  stochastic: {
    title: "Stochastic update",
    text: "down a random batch's gradient",
    formula: String.raw`\mu_j \leftarrow \mu_j - h_t \, \nabla_{\mu_j} J_{\text{batch}}`,
  },
};

const card = (state: State): CardLine[] => [
  START_LINE,
  {
    phase: "assign",
    action: "Assign",
    text: "each point to its nearest centroid",
    formula: String.raw`c(i) \leftarrow \arg\min_j \, \lVert x_i - \mu_j \rVert^2`,
  },
  { phase: "update", action: "Update", ...UPDATES[ruleOf(state)] },
];

function sentence(frame: ClusterFrame): string {
  const { state, before } = frame;
  const rule = ruleOf(state);
  if (state.status === "diverged") return "The steps overshoot further each time, so the run has diverged.";
  if (state.status === "converged") {
    const reason = rule === "mean"
      ? "No point switched cluster"
      : "The centroids have all but stopped moving";
    return `${convergence(frame, reason)}, with J at ${number(state.J)}.`;
  }
  if (state.phase === "update") {
    const move = {
      mean: "moved to the mean of its points",
      gradient: "stepped down the gradient",
      stochastic: "stepped down the gradient of the ringed batch",
    }[rule];
    return `Each centroid ${move}, and ${change(frame)}.`;
  }
  if (before?.J == null) {
    return `Each point joined its nearest centroid. Their mean squared distance ${change(frame)}.`;
  }
  const moved = state.changed
    ? `${plural(state.changed, "point")} switched to a nearer centroid`
    : "No point switched";
  return `${moved}, and ${change(frame)}.`;
}

export const kmeans = clusteringMethod({
  layers: [cells, spokes, batch],
  card,
  sentence,
  objective: "J is the mean squared distance from a point to its centroid.",
  total: (state) => ({ label: "Sum of squares", value: state.inertia ?? null }),
  escapes: true,
  otherRule(state) {
    const rule = ruleOf(state);
    const other = rule === "mean" ? "gradient" : "mean";
    return { own: UPDATES[rule].title, other: UPDATES[other].title, settings: { update_rule: other } };
  },
  cure,
  Advanced: RuleSettings,
});
