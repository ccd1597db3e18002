/** The shapes that the REST API answers with. */

export type Phase = "new" | "init" | "assign" | "approximate" | "update" | "escape" | "points" | "settings";

export const MAX_K = 1000;

export interface Note {
  code: string;
  message: string;
}

export interface Settings {
  k: number;
  seed: number;
  columns: string[] | null;
  standardize: boolean;
  [name: string]: unknown;
}

/** One step of a run. A method with more fields extends this. */
export interface State {
  id: string;
  name: string | null;
  method: string;
  settings: Settings;
  frozen: boolean;
  revision: number;
  step: number;
  last_step: number;
  iteration: number;
  phase: Phase;
  next: Phase | null;
  status: string;
  J: number | null;
  notes: Note[];
  // The rest is for methods that cluster rows.
  dataset: string;
  data_version: string;
  rows: number;
  clustered_rows: number;
  distinct: number;
  columns: string[];
  scale?: number[] | null;
  inertia: number | null;
  centroids?: number[][] | null;
  assigned_centroids?: number[][] | null;
  sizes?: number[] | null;
  changed?: number | null;
}

export interface HistoryEntry {
  step: number;
  iteration: number;
  phase: Phase;
  J: number | null;
  [field: string]: number | string | null;
}

export interface Objective {
  J: number | null;
  within: number | null;
  between: number | null;
  total: number | null;
  per_cluster: (number | null)[] | null;
  q: number | null;
  entropy: number | null;
}

export interface Explanation {
  row: number;
  point: number[];
  label: number | null;
  nearest: number;
  squared_distances: (number | null)[];
  weights: number[] | null;
  log_densities: (number | null)[] | null;
  responsibilities: number[] | null;
}

/** A plotted coordinate is `basis[axis] · (point − origin)`. */
export interface Projection {
  axes: { label: string; explained: number | null }[];
  origin: number[];
  basis: number[][];
}

export interface Example {
  name: string;
  title: string;
  description: string;
  credit: string | null;
  k: number;
  rows: number;
  resizable: boolean;
  thumbnail: [number, number][];
}

export interface Health {
  version: string;
  ready: boolean;
  ready_methods: string[];
  waiting_for: string | null;
  loopback: boolean;
}

export interface Progress {
  done: number | null;
  doing: string;
}
