/** The words: the algorithm card, and what just happened. */

import { distinguish, number, plural, tuple } from "../core/format.ts";
import type { State } from "../core/types.ts";
import type { CardLine, Frame } from "../run/method.ts";
import { asRegression, type DescentState, finite, isNewton, type Rule, ruleOf, started } from "./types.ts";

const tex = String.raw;

/** The parabola's description and curvature term, and its vertex, in the notation for one or two variables. */
function formulas(rule: Rule, plane: boolean): [string, string, string] {
  const [slope, square] = plane ? [tex`g \cdot d`, tex`\|d\|^2`] : ["f'd", "d^2"];
  const g = plane ? "g" : "f'";
  switch (rule) {
    case "gradient":
      return ["of curvature 1/h", tex`${slope} + \tfrac{1}{2h} ${square}`, `- h\\,${g}`];
    case "momentum":
      return [
        "tilted by the last step v",
        tex`(${g} - \tfrac{\beta}{h} v)\,d + \tfrac{1}{2h} ${square}`,
        tex`- h\,${g} + \beta v`,
      ];
    case "adam":
      return [
        "to running means of the slope",
        tex`\hat m\,d + \tfrac{\sqrt{\hat v}}{2h}\,d^2`,
        tex`- h\,\hat m / \sqrt{\hat v}`,
      ];
    case "newton":
      return plane
        ? ["with f’s own curvature", tex`${slope} + \tfrac12 d^\top H d`, "- H^{-1} g"]
        : ["with f’s own curvature", tex`${slope} + \tfrac12 f'' d^2`, "- f' / f''"];
    case "damped-newton":
      return plane
        ? ["that opens upward", tex`${slope} + \tfrac{1}{2t} d^\top |H| d`, tex`- t\,|H|^{-1} g`]
        : ["that opens upward", tex`${slope} + \tfrac{1}{2t} |f''| d^2`, tex`- t\,f' / |f''|`];
  }
}

export function card(state: State): CardLine[] {
  const symbols = started(state)?.symbols ?? (asRegression(state) ? ["a", "b"] : ["x"]);
  const [kind, terms, step] = formulas(ruleOf(state).rule, symbols.length === 2);
  const at = symbols.length === 1 ? `{${symbols[0]}}` : `(${symbols.join(", ")})`;
  return [
    { phase: "init", action: "Start", text: "from a chosen point", formula: tex`${at} \gets ${at}_0` },
    { phase: "approximate", action: "Fit", text: `a parabola ${kind}`, formula: `q(d) = f + ${terms}` },
    { phase: "update", action: "Hop", text: "to its vertex", formula: tex`${at} \gets ${at} ${step}` },
  ];
}

export const place = (position: number[], variables: string[], digits = 4) =>
  position.length === 1
    ? `${variables[0]}\u00a0=\u00a0${number(position[0], digits)}`
    : tuple(position, digits);

/** A coordinate that is zero to within the tolerance reads better as 0. */
export const tidy = (position: number[]) => position.map((at) => Number(at.toFixed(7)));

function fitted(state: DescentState): string {
  const { surrogate, gradient, settings, variables } = state;
  const { vertex, shape, halvings, step_size } = surrogate!;
  if (!finite(vertex) || !finite(gradient)) return "The parabola has no vertex.";
  const steepness = number(gradient.length === 1 ? gradient[0] : Math.hypot(...gradient), 3);
  const batched = (settings.batch_size ?? Infinity) < state.clustered_rows;
  const slope = batched
    ? "This hop looks at one mini-batch only."
    : `${asRegression(state) ? "The gradient’s length" : "The slope"} is ${steepness}.`;
  if (shape === "cap") {
    return `${slope} The parabola opens downward, so its vertex at ${place(vertex, variables)} is its top.`;
  }
  if (shape === "saddle") {
    return `${slope} The parabola bends down one way, so ${
      place(vertex, variables)
    } is not its lowest point.`;
  }
  const size = `${isNewton(settings.rule) ? "t" : "h"}\u00a0=\u00a0${number(step_size, 3)}`;
  const halved = halvings
    ? ` The step was halved ${halvings === 1 ? "once" : `${halvings} times`}, to ${size}, so that f falls.`
    : settings.line_search === "exact" && !isNewton(settings.rule)
    ? ` Along this direction f is lowest at ${size}.`
    : "";
  return `${slope}${halved} The parabola is lowest at ${place(vertex, variables)}.`;
}

export function sentence({ state: shown }: Frame): string {
  const state = started(shown);
  if (!state) {
    return asRegression(shown) && !shown.rows ? "Click the data’s plot to add points." : "Choose a start.";
  }
  const here = place(state.next ? state.position : tidy(state.position), state.variables);
  if (state.next === null) {
    const separable = state.notes.some(({ code }) => code === "separable");
    const verdict = separable ? "there is no minimum" : VERDICTS[state.status].toLowerCase();
    return `Stopped at ${here} after ${plural(state.iteration, "iteration")}, with f\u00a0=\u00a0${
      number(state.J)
    }: ${verdict}.`;
  }
  if (state.phase === "approximate") return fitted(state);
  if (state.phase !== "update") return `Starting from ${here}, where f\u00a0=\u00a0${number(state.J)}.`;
  const was = state.surrogate!.value;
  const [from, to] = distinguish(was, state.J);
  if (from === to) return `Hopped to ${here}; f stays at ${number(state.J)}.`;
  return `Hopped to ${here}; f ${state.J < was ? "fell" : "rose"} from ${from} to ${to}.`;
}

export const VERDICTS: Record<string, string> = {
  "running": "Still moving",
  "converged": "A minimum",
  "maximum": "A maximum",
  "saddle": "A saddle",
  "stationary": "Undecided",
  "diverged": "Diverged",
  "left-domain": "Outside the domain",
  "singular": "No vertex",
};
