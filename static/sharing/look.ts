/** How a run is plotted is the page's business, not the run's, so a link carries it in its query. */

import { effect } from "@preact/signals";
import type { Home, Range } from "../plot/view.ts";
import { namedAxes, type Session } from "../run/session.ts";
import { colourBy } from "../tables/colour-by.ts";
import { report } from "../ui/index.ts";

/** `colour` is the column that the points are coloured by, if the link holds one. */
export async function writeLook(session: Session, colour: string | null): Promise<URLSearchParams> {
  const frame = session.frame.value!;
  const window = session.viewport.window.value;
  const home = frame.method.home(frame);
  const query = new URLSearchParams();
  // The names of columns that the link leaves out must not get into its address.
  const axes = namedAxes(session.axes.value, frame.state.columns);
  if (axes) {
    query.set("x", axes.x);
    query.set("y", axes.y);
  }
  if (colour !== null) query.set("colour", colour);
  for (const title of session.hidden.value) query.append("hide", title);
  if (window.equal !== home.equal) query.set("equal", window.equal ? "1" : "0");
  if (strays(window.x, home.x) || strays(window.y, home.y)) {
    query.set("window", [window.x, window.y].flatMap(rounded).join("_"));
  }
  if (frame.state.method === "descent") (await import("./descent-look.ts")).writeDescentLook(session, query);
  return query;
}

export function readLook(session: Session, query: URLSearchParams): void {
  const [x, y] = [query.get("x"), query.get("y")];
  if (x !== null && y !== null) session.axes.value = { x, y };
  colourBy(session).value = query.get("colour");
  if (query.has("hide")) session.hidden.value = query.getAll("hide");
  if (["race", "span", "basins"].some((name) => query.has(name))) {
    import("./descent-look.ts").then(({ readDescentLook }) => readDescentLook(session, query), report);
  }

  const window = windowIn(query);
  // The first frame brings its own window, which this one then changes.
  const stop = effect(() => {
    if (!session.frame.value) return;
    session.viewport.fit({ ...session.viewport.window.peek(), ...window });
    queueMicrotask(stop);
  });
}

function windowIn(query: URLSearchParams): Partial<Home> {
  const [left, right, bottom, top] = (query.get("window") ?? "").split("_").map(Number);
  const sound = [right - left, top - bottom].every((span) => span > 0 && span < Infinity);
  return {
    ...sound && { x: [left, right], y: [bottom, top] },
    ...query.has("equal") && { equal: query.get("equal") === "1" },
  };
}

const strays = (range: Range, home: Range) =>
  range.some((end, index) => Math.abs(end - home[index]) > 0.01 * (home[1] - home[0]));

/** To about a thousandth of the range, however far from zero it lies. */
function rounded([low, high]: Range): number[] {
  const digits = 4 + Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low)));
  return [low, high].map((end) => +end.toPrecision(Math.min(digits, 17)));
}
