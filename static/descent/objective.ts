/** Asking the server about the function that a run descends, be it a formula or a loss over data. */

import { api, replaying } from "../core/api.ts";
import type { State } from "../core/types.ts";
import { asRegression, type Basins, type Preview } from "./types.ts";

/** Equal for states that descend the same function. Null while there are no points to fit. */
export function objectiveOf(state: State): string | null {
  const fit = asRegression(state);
  if (!fit) return state.settings.function as string;
  const { loss, standardize, seed } = fit.settings;
  return fit.clustered_rows ? JSON.stringify([fit.data_version, loss, standardize, seed]) : null;
}

function ask<Answer>(state: State, call: string, body: object): Promise<Answer> {
  if (replaying()) {
    return api.get(`/runs/${state.id}/${"window" in body ? "landscape" : call}`, { step: state.step });
  }
  return asRegression(state)
    ? api.post(`/runs/${state.id}/${call}?step=${state.step}`, body)
    : api.post(`/${call}`, { function: state.settings.function, ...body });
}

export const askPreview = (state: State, body: object) => ask<Preview>(state, "preview", body);

export const askBasins = (state: State, body: object) => ask<Basins>(state, "preview/basins", body);
