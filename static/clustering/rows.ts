/** Loads the points of a step with their clusters and colours. */

import { api } from "../core/api.ts";
import { PALETTE } from "../core/theme.ts";
import type { State } from "../core/types.ts";
import { pack, packRgb } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { loadCloud } from "./cloud.ts";
import type { Rows } from "./frame.ts";

/** Past this many rows, rings would hide the points. */
const MOST_MARKED = 3000;

const PACKED = Uint32Array.from(PALETTE, pack);

export async function loadLabels({ id, step }: State, signal?: AbortSignal): Promise<Int16Array> {
  return new Int16Array(await api.bytes(`/runs/${id}/labels`, { step, format: "binary" }, signal));
}

function coloursOf(labels: Int16Array, k: number): Uint32Array {
  const table = Uint32Array.from({ length: k + 1 }, (_, index) => PACKED.at((index - 1) % PACKED.length)!);
  const colours = new Uint32Array(labels.length);
  for (let row = 0; row < labels.length; row++) colours[row] = table[labels[row] + 1];
  return colours;
}

export async function loadBlend({ id, step }: State): Promise<Uint32Array> {
  const palette = PALETTE.map((hex) => hex.slice(1)).join(",");
  const rgb = new Uint8Array(await api.bytes(`/runs/${id}/blend`, { step, palette }));
  const colours = new Uint32Array(rgb.length / 3);
  for (let row = 0; row < colours.length; row++) {
    colours[row] = packRgb(rgb[3 * row], rgb[3 * row + 1], rgb[3 * row + 2]);
  }
  return colours;
}

async function loadClusters(state: State, before: Rows | null, blend: boolean): Promise<Omit<Rows, "cloud">> {
  if (state.phase !== "assign" && state.phase !== "update") {
    return { labels: null, colours: null, switched: [] };
  }
  if (state.phase === "update" && before?.colours) {
    return { labels: before.labels, colours: before.colours, switched: [] };
  }
  const marked = state.rows <= MOST_MARKED;
  const rings = marked && state.phase === "assign" && state.changed && state.changed < state.clustered_rows;
  const [labels, blended, earlier] = await Promise.all([
    marked || !blend ? loadLabels(state) : null,
    blend ? loadBlend(state) : null,
    rings ? before?.labels ?? loadLabels({ ...state, step: state.step - 1 }) : null,
  ]);
  const switched = earlier
    ? [...earlier.keys()].filter((row) => earlier[row] >= 0 && earlier[row] !== labels![row])
    : [];
  return { labels, colours: blended ?? coloursOf(labels!, state.settings.k), switched };
}

/** With `blend`, points are coloured by responsibility, and many rows' labels are not loaded at all. */
export async function loadRows(
  state: State,
  session: Session,
  shown: Rows | null,
  follows: boolean,
  blend: boolean,
): Promise<Rows> {
  const [cloud, clusters] = await Promise.all([
    loadCloud(state, session.axes.peek(), shown?.cloud ?? null),
    loadClusters(state, follows ? shown : null, blend),
  ]);
  return { cloud, ...clusters };
}
