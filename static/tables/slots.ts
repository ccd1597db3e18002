import { Slot } from "../run/feature.tsx";

/** Dropped, picked or pasted files that are not tables. */
export const fileOpeners = new Slot<{ extension: string; open(file: File): unknown }>();
