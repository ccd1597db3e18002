import type { Schema, State, StateOf } from "../core/types.ts";

export const FORMS = {
  full: "Full",
  tied: "Full, shared",
  diag: "Diagonal",
  "tied-diag": "Diagonal, shared",
  spherical: "Round",
  "tied-spherical": "Round, shared",
};

export type FittedForm = keyof typeof FORMS;

export type MixtureSettings = Schema["MixtureSettings"];

/** A matrix, its diagonal, or one variance for all columns. */
export type Covariance = number[][] | number[] | number;

export const asMixture = (state: State) => state as StateOf<"mixture">;

/** How many of the three switches towards k-means are on. */
export const switchesOn = ({ covariance, equal_weights, hard }: MixtureSettings) =>
  +equal_weights + +(covariance === "fixed") + +hard;
