/** Colouring the points by a column instead of by cluster. */

import { signal } from "@preact/signals";
import type { ClusterScene } from "../clustering/frame.ts";
import type { State } from "../core/types.ts";
import { type Painter, rectangle } from "../plot/painter.ts";
import { perSession } from "../run/session.ts";

export interface Key {
  title: string;
  colour: string;
}

export interface Colouring {
  column: string;
  /** Of the rows that `packed` was made for. */
  version: State["data_version"];
  keys: Key[];
  packed: Uint32Array;
}

/** The column's name. One that the data lacks is ignored. */
export const colourBy = perSession(() => signal<string | null>(null));

export const colouring = perSession(() => signal<Colouring | null>(null));

export function colouringOf({ session, frame }: ClusterScene): Colouring | null {
  const loaded = colouring(session).value;
  return loaded?.version === frame.state.data_version ? loaded : null;
}

const [MARGIN, PADDING, LINE, LETTER, MOST_LETTERS] = [12, 10, 18, 7, 22];

const shortened = (text: string) =>
  text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS - 9)}…${text.slice(-8)}` : text;

/** Drawn rather than laid over the plot, so that exported pictures have it too. */
export function drawLegend(painter: Painter, scene: ClusterScene): void {
  const shown = colouringOf(scene);
  if (!shown) return;
  const { paper, grid, ink } = scene.theme;
  const [heading, ...titles] = [shown.column, ...shown.keys.map((key) => key.title)].map(shortened);
  // Chinese and Japanese letters are about twice as wide.
  const letters = [heading, ...titles].map((text) => text.replace(/[\u2e80-\uffff]/g, "mm").length);
  const width = 2 * PADDING + 14 + LETTER * Math.max(...letters);
  const left = scene.view.width - MARGIN - width;
  const middle = (line: number) => MARGIN + PADDING / 2 + LINE * (line + 0.5);
  const box = rectangle(left, MARGIN, width, PADDING + LINE * (titles.length + 1));
  painter.path(box, { fill: paper, stroke: grid, opacity: 0.92 });
  painter.text(heading, left + PADDING, middle(0), { fill: ink, size: 12, bold: true });
  titles.forEach((title, code) => {
    painter.circle(left + PADDING + 4, middle(code + 1), 4, { fill: shown.keys[code].colour });
    painter.text(title, left + PADDING + 14, middle(code + 1), { fill: ink, size: 12 });
  });
}
