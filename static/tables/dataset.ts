/** Tables as the API describes them. */

import { api } from "../core/api.ts";
import type { Note, Schema, State } from "../core/types.ts";
import { useLoaded } from "../ui/index.ts";

export type Column = Schema["Column"];

export type Dataset = Schema["Dataset"];

/** The choices in reading a file. */
export interface ReadOptions {
  encoding?: string;
  delimiter?: string;
  decimal?: string;
  header_row?: number;
  sheet?: string;
}

/** A file as it was read. It has an `id` only if it was stored too. */
export type Preview = Omit<Schema["Uploaded"], "id"> & { id?: string };

export const DOMINANT = "dominant-column";

export const hasDominantColumn = (notes: Note[]) => notes.some((note) => note.code === DOMINANT);

let latest: Dataset | null = null;

/** A run's dataset, once it has loaded. Datasets never change, so the last one is kept. */
export function useDataset(state: State | null): Dataset | null {
  const id = state?.dataset;
  const { value } = useLoaded(async (signal) => {
    if (id && latest?.id !== id) latest = await api.get<Dataset>(`/datasets/${id}`, {}, signal);
    return latest;
  }, [id]);
  return [value, latest].find((dataset) => dataset && dataset.id === id) ?? null;
}
