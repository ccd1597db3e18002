/** EM in words: the algorithm card, and what each half-step did. */

import type { ClusterFrame } from "../clustering/frame.ts";
import { change, convergence, START_LINE } from "../clustering/method.ts";
import { number, plural } from "../core/format.ts";
import type { State } from "../core/types.ts";
import type { CardLine } from "../run/method.ts";
import { asMixture, type MixtureSettings, switchesOn } from "./types.ts";

const tex = String.raw;

function assignment(settings: MixtureSettings): Pick<CardLine, "text" | "formula"> {
  if (switchesOn(settings) === 3) {
    return {
      text: "gives each point to its nearest mean",
      formula: tex`c(i) \leftarrow \arg\min_j \, \lVert x_i - \mu_j \rVert^2`,
    };
  }
  const weight = settings.equal_weights ? "" : tex`\pi_j \,`;
  const covariance = settings.covariance === "fixed" ? tex`\sigma^2 I` : tex`\Sigma_j`;
  const product = tex`${weight} \mathcal N(x_i \mid \mu_j, ${covariance})`;
  return settings.hard
    ? { text: "gives each point to its likeliest", formula: tex`c(i) \leftarrow \arg\max_j \, ${product}` }
    : {
      text: "shares each point out by likelihood",
      formula: tex`r_{ij} \leftarrow ${product} \,/\, p(x_i)`,
    };
}

/** What the M-step is free to move, as in "weights, means". */
function fitted({ equal_weights, covariance }: MixtureSettings): string {
  const parts = [!equal_weights && "weights", "means", covariance !== "fixed" && "shapes"];
  return parts.filter(Boolean).join(", ");
}

function refit({ equal_weights, covariance }: MixtureSettings): string {
  return [
    !equal_weights && tex`\pi_j \leftarrow \tfrac{n_j}{m}`,
    tex`\mu_j \leftarrow \tfrac{\sum_i r_{ij} x_i}{n_j}`,
    covariance !== "fixed" && tex`\Sigma_j \leftarrow \operatorname{cov}_r(x)`,
  ].filter(Boolean).join(tex`,\; `);
}

export function card(state: State): CardLine[] {
  const { settings } = asMixture(state);
  return [
    {
      ...START_LINE,
      text: "by choosing k Gaussians",
      formula: tex`\pi_j, \; \mu_j, \; \Sigma_j \quad (j = 1, \dots, k)`,
    },
    { phase: "assign", action: "E-step", ...assignment(settings) },
    { phase: "update", action: "M-step", text: `refits ${fitted(settings)}`, formula: refit(settings) },
  ];
}

export function sentence(frame: ClusterFrame): string {
  const { settings, status, phase, changed, log_likelihood, gap } = asMixture(frame.state);
  if (status === "converged") {
    const reason = settings.hard ? "No point switched component" : "The bound has stopped falling";
    const of = settings.standardize ? " of the standardised columns" : "";
    return `${convergence(frame, reason)}, with the log-likelihood${of} at ${number(log_likelihood, 7)}.`;
  }
  if (phase === "update") {
    const opened = gap ? `A gap of ${number(gap, 2)} opened below it` : "It still touches the true objective";
    return `The bound ${change(frame)}. ${opened}.`;
  }
  if (frame.before?.J == null) {
    const action = settings.hard ? "joined its likeliest component" : "was shared among the components";
    return `Each point ${action}, so there is no gap: the bound ${change(frame)}.`;
  }
  const action = settings.hard
    ? `${plural(changed ?? 0, "point")} switched`
    : "The points were shared out anew";
  return `${action}, which closed the gap: ${change(frame)}.`;
}
