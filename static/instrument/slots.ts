import { Slot } from "../run/feature.tsx";
import type { Method, OverlayPart, Part } from "../run/method.ts";

/** HTML over every plot. */
export const overlays = new Slot<OverlayPart>();

/** HTML between every plot and its toolbar. */
export const abovePlot = new Slot<Part>();

/** Panels at the top of the read-out column. */
export const readoutPanels = new Slot<Part>();

/** Rows in the plot's View menu. */
export const viewOptions = new Slot<Part>();

/** Cures for notes that the method has none for. */
export const cures = new Slot<NonNullable<Method["cure"]>>();

/** The codes of notes that a feature tells in its own way. */
export const notesToldElsewhere = new Slot<string>();

/** Buttons beside the algorithm card's sentence. */
export const cardActions = new Slot<Part>();
