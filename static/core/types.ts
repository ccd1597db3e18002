/** The shapes that the REST API answers with. scripts/api_types.py writes schema.d.ts. */

import type { components } from "./schema.d.ts";

export type Schema = components["schemas"];

/** JSON has null for a number that is not finite. This is `T` where its lists can hold none. */
export type Finite<T> = T extends (infer Item)[] ? Finite<NonNullable<Item>>[]
  : T extends object ? { [Field in keyof T]: Finite<T[Field]> }
  : T;

export const MAX_K = 1000;

/** The largest run that is worked through point by point. */
export const BY_HAND = { rows: 50, k: 8, columns: 6 };

/** For a column's `use` in a recipe. */
export const isClustered = (use: string) => use !== "describe" && use !== "ignore";

/** The fields that all the members of a union have. */
type Common<Union> = Pick<Union, keyof Union>;

type ClusterState = Common<Schema["KmeansRunState" | "MixtureRunState"]>;

/** One step of a run of any method. `StateOf` gives one method's own fields too. */
export type State =
  & Finite<
    Omit<Common<Schema["RunState"]>, "settings"> & Partial<Omit<ClusterState, keyof Schema["RunState"]>>
  >
  & { settings: Common<ClusterState["settings"]> & Record<string, unknown> };

export type StateOf<Method extends State["method"]> =
  & State
  & Finite<Extract<Schema["RunState"], { method: Method }>>;

export type Phase = Schema["Phase"];
export type Note = Schema["Note"];
export type HistoryEntry = Schema["HistoryEntry"];
export type Explanation = Schema["Explained"];
export type Projection = Finite<Schema["Projection"]>;

/** An event of a long call. */
export interface Progress {
  done: number | null;
  doing: string;
}
