import type { InspectorTab } from "../instrument/index.ts";
import { Slot } from "../run/feature.tsx";
import type { Part } from "../run/method.ts";
import type { ClusterLayer, ClusterScene } from "./frame.ts";

/** Buttons under the examples. */
export const dataSources = new Slot<Part>();

/** Rows under the method's settings. */
export const settingRows = new Slot<Part>();

/** Rows in the folded part of the settings. */
export const advancedRows = new Slot<Part>();

/** Buttons at the right end of the transport bar. */
export const runActions = new Slot<Part>();

/** More about a hovered point. */
export const pointDetails = new Slot<Part<{ row: number }>>();

export const inspectorTabs = new Slot<InspectorTab>();

/** Drawn on the front sheet, over every clustering method's own layers. */
export const legends = new Slot<ClusterLayer["draw"]>();

/** Packed colours that replace the clusters' own, or null. Signals read here cause a redraw. */
export const pointColours = new Slot<(scene: ClusterScene) => Uint32Array | null>();
