import { Slot } from "../run/feature.tsx";

/** Dropped, picked or pasted files that are not tables. */
export const fileOpeners = new Slot<{ extension: string; open(file: File): unknown }>();

interface TableUse {
  label: string;
  /** Whether the page on show is this use's own, so that a table that raises no question goes straight to it. */
  expected(): boolean;
  /** Says whether it took the dataset. `columns` are given only if the user changed them. */
  open(table: { dataset: string; name: string; columns?: string[] }): Promise<boolean>;
}

/** What the import dialog offers first, before clustering step by step. */
export const tableUses = new Slot<TableUse>();
