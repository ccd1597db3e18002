/** Edits of a run's points. They name points by their coordinates, which no other edit can renumber. */

import { ApiError } from "../core/api.ts";
import type { State } from "../core/types.ts";
import type { Frame } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import type { Cloud } from "./cloud.ts";

export interface Edit {
  add?: number[][];
  remove?: number[][];
}

/** Any method with rows has a cloud, whether or not it clusters them. */
const drawn = (frame: Frame) => frame as Frame & { cloud: Cloud };

/** A row of a cloud of one or two columns, in the data's own units. */
export const pointAt = ({ x, y, dimensions }: Cloud, row: number) => [x[row], y[row]].slice(0, dimensions);

/** For each of the points, the rows that lie exactly there. */
function rowsAt(frame: Frame, points: number[][]): Map<string, number[]> {
  const { cloud } = drawn(frame);
  const xs = new Set(points.map(([x]) => x));
  const rows = new Map(points.map((point) => [`${point}`, [] as number[]]));
  cloud.x.forEach((x, row) => xs.has(x) && rows.get(`${pointAt(cloud, row)}`)?.push(row));
  return rows;
}

const count = (frame: Frame, points: number[][]) => [...rowsAt(frame, points).values()].flat().length;

const planeOf = (frame: Frame | null) => drawn(frame!).cloud.plane;

function bodyOf({ add = [], remove = [] }: Edit, plane: string, newest: Frame, tried: Frame | null) {
  const gained = (points: number[][]) => count(newest, points) - count(tried!, points);
  if (tried && (gained(add) > 0 || gained(remove) < 0)) return null;
  if (!remove.length) return { add, remove: [] };
  if (planeOf(newest) !== plane) {
    throw new ApiError("The run has other columns by now. Go to its newest step (End) to erase points.", 409);
  }
  const rows = rowsAt(newest, remove);
  return { add, remove: remove.flatMap((point) => rows.get(`${point}`)!.pop() ?? []) };
}

let unsent = 0;

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

/** One change that can be undone. A function makes the edit when its turn comes. */
export async function editPoints(session: Session, edit: Edit | (() => Edit)): Promise<State | null> {
  let made: Edit | undefined;
  let plane: string;
  let opposite: Edit;
  unsent++;
  const state = await session.editPoints(
    (newest, tried) => {
      made ??= typeof edit === "function" ? edit() : edit;
      plane ??= planeOf(session.frame.peek());
      const body = bodyOf(made, plane, newest, tried);
      // An earlier step may show points that have gone since, and undo must not bring those back.
      const { cloud } = drawn(newest);
      if (body) opposite = { add: body.remove.map((row) => pointAt(cloud, row)), remove: body.add };
      return body;
    },
    (newest, tried) => bodyOf(opposite, plane, newest, tried),
  );
  unsent--;
  return state;
}
