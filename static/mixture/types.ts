import type { Schema, State } from "../core/types.ts";

export const FORMS = {
  full: "Full",
  tied: "Full, shared",
  diag: "Diagonal",
  "tied-diag": "Diagonal, shared",
  spherical: "Round",
  "tied-spherical": "Round, shared",
};

export type FittedForm = keyof typeof FORMS;

export type MixtureSettings = Pick<Schema["MixtureRun"], "covariance" | "equal_weights" | "hard">;

/** A matrix, its diagonal, or one variance for all columns. */
export type Covariance = number[][] | number[] | number;

export type MixtureState = State & { settings: MixtureSettings };

export const asMixture = (state: State) => state as MixtureState;

/** How many of the three switches towards k-means are on. */
export const switchesOn = ({ covariance, equal_weights, hard }: MixtureSettings) =>
  +equal_weights + +(covariance === "fixed") + +hard;
