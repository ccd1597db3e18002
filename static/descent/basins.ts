/** The plane, coloured by where each start ends. */

import { clusterColour, type Theme } from "../core/theme.ts";
import { line, pack } from "../plot/painter.ts";
import type { Layer } from "../run/scene.ts";
import { live } from "./live.ts";
import { pixel } from "./marks.ts";
import type { End } from "./types.ts";

/** Each minimum has a colour of its own. */
export function endColours(ends: End[], theme: Theme): string[] {
  const others: Record<string, string> = { running: theme.grid, saddle: theme.neutral, maximum: theme.ink };
  let minima = 0;
  return ends.map(({ status }) =>
    status === "converged" ? clusterColour(minima++) : others[status] ?? theme.warning
  );
}

export const basins: Layer = {
  sheet: "back",
  draw(painter, { session, view, theme }) {
    const map = live(session).basins.value;
    if (!map) return;
    const { x, y, ends } = map;
    const colours = endColours(ends, theme);
    const packed = colours.map(pack);
    const image = new ImageData(x.length, map.cells.length);
    const pixels = new Int32Array(image.data.buffer);
    map.cells.toReversed().flat().forEach((end, index) => pixels[index] = packed[end] | (y ? 72 : 44) << 24);

    // A start is the middle of its pixel.
    const extent = (axis: number[], scale: (value: number) => number) => {
      const half = (axis[1] - axis[0]) / 2;
      return [scale(axis[0] - half), scale(axis.at(-1)! + half)];
    };
    const [left, right] = extent(x, view.x);
    const [bottom, top] = y ? extent(y, view.y) : [view.height, 0];
    painter.image(image, left, top, right - left, bottom - top);

    ends.forEach(({ status, position, J }, index) => {
      if (!position) return;
      const [across, down] = pixel(view, position, J);
      if (status === "converged") {
        painter.circle(across, down, 6, { fill: colours[index], stroke: theme.paper, width: 2 });
      } else {
        const cross = [-4, 4].map((side) => line([[across - 4, down - side], [across + 4, down + side]]));
        painter.path(cross.join(""), { stroke: theme.muted, width: 2 });
      }
    });
  },
};
