/** The plane, coloured by where each start ends. */

import { percent } from "../core/format.ts";
import { clusterColour, type Theme } from "../core/theme.ts";
import { line, pack, rectangle } from "../plot/painter.ts";
import type { Layer } from "../run/scene.ts";
import { live } from "./live.ts";
import { pixel } from "./marks.ts";
import { place, tidy, VERDICTS } from "./story.ts";
import { type Basins, type End, overviewOf } from "./types.ts";

const MOST_KEYS = 5;

/** Each minimum has a colour of its own. */
function endColours(ends: End[], theme: Theme): string[] {
  const others: Record<string, string> = { running: theme.grid, saddle: theme.neutral, maximum: theme.ink };
  let minima = 0;
  return ends.map(({ status }) =>
    status === "converged" ? clusterColour(minima++) : others[status] ?? theme.warning
  );
}

/** The lines of the key, the commonest end first. */
export function keyOf({ ends, cells }: Basins, variables: string[], theme: Theme) {
  const colours = endColours(ends, theme);
  const rows = new Map<string, { colour: string; starts: number }>();
  const many = ends.filter(({ status }) => status === "converged").length > MOST_KEYS;
  ends.forEach(({ status, position, starts, slow_starts }, index) => {
    const named = status === "converged" && position;
    if (named && many) return;
    const reached = slow_starts > starts / 2 ? "Slowly to the minimum" : "Minimum";
    const title = named ? `${reached} at ${place(tidy(position), variables, 3)}` : VERDICTS[status];
    rows.set(title, { colour: colours[index], starts: starts + (rows.get(title)?.starts ?? 0) });
  });
  const lines = [...rows].sort(([, first], [, second]) => second.starts - first.starts).map((
    [title, { colour, starts }],
  ) => ({ title, colour, share: percent(starts / (cells.length * cells[0].length)) }));
  return many ? [{ title: "One colour for each minimum", colour: "", share: "" }, ...lines] : lines;
}

/** On screen the key is HTML, which an exported picture leaves out. */
export const exportedKey: Layer = {
  sheet: "front",
  draw(painter, { session, frame, view, theme, live: onScreen }) {
    const map = onScreen ? null : live(session).basins.value;
    if (!map) return;
    const lines = keyOf(map, overviewOf(frame).variables, theme);
    const width = 70 + 6 * Math.max(...lines.map(({ title }) => title.length));
    const left = view.width - width - 8;
    painter.path(rectangle(left, 8, width, 8 + 17 * lines.length), { fill: theme.paper, opacity: 0.92 });
    lines.forEach(({ title, colour, share }, index) => {
      const y = 20.5 + 17 * index;
      if (colour) painter.circle(left + 12, y, 5, { fill: colour });
      painter.text(title, left + 23, y, { fill: theme.ink });
      painter.text(share, left + width - 7, y, { fill: theme.muted, anchor: "end" });
    });
  },
};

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
