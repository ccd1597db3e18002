import type { Frame } from "../run/method.ts";
import type { Layer, Scene } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import type { Cloud } from "./cloud.ts";

/** What a step's picture needs besides its State. Each array has one entry for each row of the table. */
export interface Rows {
  cloud: Cloud;
  /** −1 for a row with no cluster. */
  labels: Int16Array | null;
  /** Packed as by `pack`; null until the points have been assigned. */
  colours: Uint32Array | null;
  /** The rows that this step moved to another cluster, if they are few enough to ring. */
  switched: number[];
}

export type ClusterFrame = Frame & Rows;
export type ClusterScene = Scene<ClusterFrame>;
export type ClusterLayer = Layer<ClusterFrame>;

/** The frame, if it is a clustering method's. */
export const clustered = (frame: Frame | null) => frame && "labels" in frame ? frame as ClusterFrame : null;

export const clusterFrame = (session: Session) => clustered(session.frame.value);
