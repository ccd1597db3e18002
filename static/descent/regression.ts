/** Descent on data: the descent picture of the loss, with the data and its line beside it. */

import { type Cloud, loadCloud } from "../clustering/cloud.ts";
import { isDrawing } from "../clustering/editor.ts";
import { editPoints, pointAt } from "../clustering/points.ts";
import type { Interaction, Pointer } from "../plot/gestures.ts";
import { padded, type Range } from "../plot/view.ts";
import type { Method } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import { classesOf, dataPlot, dataScales } from "./data-plot.ts";
import { apart, onScreen, valueAt } from "./marks.ts";
import { descent } from "./method.ts";
import type { RegressionFrame } from "./types.ts";

const REACH = { mouse: 8, touch: 16 };

/** The window holds still while points are clicked into it. */
function dataWindow(
  { bounds, x, plane }: Cloud,
  logistic: boolean,
  before: RegressionFrame | null,
): [Range, Range] {
  const holds = ([low, high]: Range, axis: number) => low < bounds[axis][0] && bounds[axis][1] < high;
  if (before?.cloud.plane === plane && before.dataWindow.every(holds)) return before.dataWindow;
  const across: Range = x.length ? padded(bounds[0], 0.14) : [0, 5];
  if (logistic) return [across, padded(classesOf(bounds[1]), 0.36)];
  // The line y = 0, from which a run starts, is shown if it is near.
  const [low, high] = x.length ? bounds[1] : [0, 5];
  return [across, padded([low > 0 && 2 * low < high ? 0 : low, high], 0.16)];
}

/** In the data's plot a click adds a point, or removes the one under it. */
function interaction(session: Session): Interaction {
  const own = descent.interaction!(session);
  const frame = session.frame.peek() as RegressionFrame;
  const { cloud, state } = frame;
  const onLoss = ({ view, px, py }: Pointer) => onScreen(view, [px, py]);

  function rowAt({ view, px, py, touch }: Pointer): number {
    const [x, y] = dataScales(frame, view);
    return cloud.x.findIndex((at, row) =>
      apart([x(at), y(cloud.y[row])], [px, py]) < REACH[touch ? "touch" : "mouse"]
    );
  }

  function edit(at: Pointer) {
    const [[x, y], row] = [dataScales(frame, at.view), rowAt(at)];
    if (row >= 0) return editPoints(session, { remove: [pointAt(cloud, row)] });
    const [low, high] = classesOf(cloud.bounds[1]);
    const height = valueAt(y, at.py);
    const value = state.settings.loss !== "logistic" ? height : height > (low + high) / 2 ? high : low;
    return editPoints(session, { add: [[valueAt(x, at.px), value]] });
  }

  return {
    hover: (at) =>
      !at || onLoss(at) ? own.hover!(at) : !isDrawing(state) ? "default" : rowAt(at) < 0 ? "copy" : "pointer",
    click: (at) => onLoss(at) ? state.clustered_rows && own.click!(at) : isDrawing(state) && edit(at),
    // A drag in the data's plot must not pan the other.
    grab: (at) => onLoss(at) ? own.grab!(at) : { move() {}, end() {} },
  };
}

export const regression: Method<RegressionFrame> = {
  ...descent,
  layers: [...descent.layers, dataPlot],
  home: (frame) => ({ ...descent.home(frame), halved: true }),
  obstacle: (state) => state.clustered_rows ? null : "Click the data’s plot to add points.",
  interaction,
  async load(state, session, shown, follows) {
    const before = shown?.state.method === "regression" ? shown as RegressionFrame : null;
    const [loaded, cloud] = await Promise.all([
      descent.load(state, session, shown, follows),
      loadCloud(state, "pca", before?.cloud ?? null),
    ]);
    const { loss } = state.settings;
    const continues = before?.state.dataset === state.dataset && before.state.settings.loss === loss;
    return {
      ...loaded,
      cloud,
      dataWindow: dataWindow(cloud, loss === "logistic", continues ? before : null),
    };
  },
};
