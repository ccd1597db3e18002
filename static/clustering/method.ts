import { distinguish, number, plural } from "../core/format.ts";
import type { State } from "../core/types.ts";
import type { CardLine, Method } from "../run/method.ts";
import { homeOf, project } from "./cloud.ts";
import { edits, interaction } from "./editing.ts";
import { clustered, type ClusterFrame } from "./frame.ts";
import { OVER, UNDER } from "./layers.ts";
import { Overlay } from "./overlay.tsx";
import { ClusteringPage } from "./page.tsx";
import { loadRows } from "./rows.ts";

export const STARTS = {
  random: "Random",
  "kmeans++": "k-means++",
  farthest: "Farthest-first",
  bisecting: "Bisecting",
};

export const START_LINE: CardLine = {
  phase: "init",
  action: "Start",
  text: "by choosing k centroids",
  formula: String.raw`\mu_1, \dots, \mu_k`,
};

/** The numbers that the trails may cost to load. */
const TRAIL_BUDGET = 100_000;

function obstacle({ next, distinct, clustered_rows, settings: { k } }: State): string | null {
  if (next !== "init" || distinct >= k) return null;
  const kind = distinct < clustered_rows ? "distinct " : "";
  return `Add ${plural(k - distinct, `${distinct ? "more " : ""}${kind}point`)} to make ${
    plural(k, "cluster")
  }.`;
}

/** As in "J fell from 6.07 to 4.68". */
export function change({ state, before }: ClusterFrame): string {
  if (state.J === null) return "J is too large to hold";
  if (before?.J == null) return `J is ${number(state.J)}`;
  if (before.J === state.J) return `J stays at ${number(state.J)}`;
  const [from, to] = distinguish(before.J, state.J);
  return `J ${state.J < before.J ? "fell" : "rose"} from ${from} to ${to}`;
}

/** How a run came to converge. A search has done most of its iterations before the run begins. */
export function convergence({ state, start, path }: ClusterFrame, reason: string): string {
  const edited = path.some(({ phase }) => ["points", "settings", "escape"].includes(phase));
  return start === "search" && !edited
    ? "Converged from the best start that a search found"
    : `${reason}: converged after ${plural(state.iteration, "iteration")}`;
}

/** The sentence for a step that is not one of the method's own two. */
function interlude({ state, before }: ClusterFrame): string {
  const { k } = state.settings;
  const points = plural(state.clustered_rows, "point");
  if (state.next === "init") {
    return obstacle(state) ?? `${points}, and no centroids yet. Start by choosing ${k}.`;
  }
  if (state.phase === "init") {
    return `${plural(k, "centroid")} placed among ${points}. None of the points has a cluster yet.`;
  }
  if (state.phase === "escape") return "The least useful centroid has jumped to where it helps most.";
  if (state.phase === "settings") {
    return "The settings have changed. The run carries on from the same centroids.";
  }
  const more = state.rows - (before?.rows ?? 0);
  const change = more
    ? `${plural(Math.abs(more), "point")} ${more > 0 ? "added" : "removed"}`
    : "The points have changed";
  return `${change}. The run carries on from the same centroids.`;
}

type ClusterMethod = Method<ClusterFrame>;

type Own = Pick<ClusterMethod, "layers" | "card" | "sentence"> & Partial<ClusterMethod> & {
  /** Colour the points by responsibility. */
  blend?: boolean;
};

/**
 * Completes a method that clusters rows. Its layers go between the shared points and centroids, and its
 * `sentence` is asked only about assign and update steps.
 */
export function clusteringMethod({ layers, sentence, blend = false, ...own }: Own): ClusterMethod {
  return {
    symbol: "J",
    Page: ClusteringPage,
    Overlay,
    layers: [...UNDER, ...layers, edits, ...OVER],
    sentence: (frame) => (["assign", "update"].includes(frame.state.phase) ? sentence : interlude)(frame),
    home: ({ cloud, state }) => homeOf(cloud, state),
    focus: ({ cloud, state }) => state.centroids?.map((centroid) => project(cloud, centroid)) ?? [],
    memory: ({ settings, columns }) =>
      Math.max(1, Math.min(200, Math.floor(TRAIL_BUDGET / (settings.k * (columns.length + 1) ** 2)))),
    load: (state, session, shown, follows) => loadRows(state, session, clustered(shown), follows, blend),
    plane: ({ cloud }) => cloud.plane,
    starts: STARTS,
    obstacle,
    interaction,
    ...own,
  };
}
