import type { State } from "../core/types.ts";

export const FORMS = {
  full: "Full",
  tied: "Full, shared",
  diag: "Diagonal",
  "tied-diag": "Diagonal, shared",
  spherical: "Round",
  "tied-spherical": "Round, shared",
};

export type FittedForm = keyof typeof FORMS;

export interface MixtureSettings {
  covariance: FittedForm | "fixed";
  equal_weights: boolean;
  hard: boolean;
}

/** A matrix, its diagonal, or one variance for all columns. */
export type Covariance = number[][] | number[] | number;

/** The fields of its own are missing or null until the run has a start. */
export interface MixtureState extends State {
  settings: State["settings"] & MixtureSettings;
  weights?: number[] | null;
  covariances?: Covariance[] | null;
  variance?: number | null;
  log_likelihood?: number | null;
  gap?: number | null;
  bic?: number | null;
  parameters?: number | null;
  collapsed?: number[] | null;
}

export const asMixture = (state: State) => state as MixtureState;

/** How many of the three switches towards k-means are on. */
export const switchesOn = ({ covariance, equal_weights, hard }: MixtureSettings) =>
  +equal_weights + +(covariance === "fixed") + +hard;
