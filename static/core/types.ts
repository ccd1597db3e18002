/** The shapes that the REST API answers with. scripts/api_types.py writes schema.d.ts. */

import type { components } from "./schema.d.ts";

export type Schema = components["schemas"];

/** JSON has null for a number that is not finite. This is `T` where its lists can hold none. */
export type Finite<T> = T extends (infer Item)[] ? Finite<NonNullable<Item>>[]
  : T extends object ? { [Field in keyof T]: Finite<T[Field]> }
  : T;

export const MAX_K = 1000;

/** One step of a run. */
export type State = Finite<Schema["State"]> & {
  settings: Pick<Schema["KmeansRun"], "k" | "seed" | "standardize">;
};

export type Phase = Schema["Phase"];
export type Note = Schema["Note"];
export type HistoryEntry = Schema["HistoryEntry"];
export type Explanation = Schema["Explained"];
export type Projection = Finite<Schema["Plane"]>;

/** An event of a long call. */
export interface Progress {
  done: number | null;
  doing: string;
}
