import { type Painter, rectangle } from "../plot/painter.ts";
import { padded } from "../plot/view.ts";
import { type Cloud, STRIP } from "./cloud.ts";
import type { ClusterLayer, ClusterScene } from "./frame.ts";

interface Bins {
  start: number;
  width: number;
  densities: number[];
  peak: number;
}

const binned = new WeakMap<Cloud, Bins>();

function binsOf(cloud: Cloud): Bins {
  if (!binned.has(cloud)) {
    const [start, end] = padded(cloud.bounds[0], 0.001);
    const counts = new Array<number>(Math.max(8, Math.min(80, Math.ceil(1.5 * Math.sqrt(cloud.x.length)))))
      .fill(0);
    const width = (end - start) / counts.length;
    for (const value of cloud.x) if (!Number.isNaN(value)) counts[Math.floor((value - start) / width)]++;
    const total = counts.reduce((sum, count) => sum + count);
    const densities = counts.map((count) => count / total / width);
    binned.set(cloud, { start, width, densities, peak: Math.max(...densities) });
  }
  return binned.get(cloud)!;
}

/** The pixel height of a probability density over a one-column plot, on the histogram's scale. */
export function densityToPixel({ frame, view }: ClusterScene, density: number): number {
  return view.y(STRIP.baseline + (STRIP.top - STRIP.baseline) * density / binsOf(frame.cloud).peak);
}

function drawHistogram(painter: Painter, scene: ClusterScene): void {
  const { view, theme, frame: { cloud } } = scene;
  if (cloud.dimensions !== 1 || !cloud.x.length) return;
  const { start, width, densities } = binsOf(cloud);
  const floor = densityToPixel(scene, 0);
  const bars = densities.map((density, bin) => {
    const [left, right] = [view.x(start + bin * width), view.x(start + (bin + 1) * width)];
    return rectangle(left + 0.5, floor, right - left - 1, densityToPixel(scene, density) - floor);
  });
  painter.path(bars.join(""), { fill: theme.neutral, opacity: 0.35 });
  painter.path(`M0 ${floor}H${view.width}`, { stroke: theme.neutral });
}

export const histogram: ClusterLayer = { sheet: "back", draw: drawHistogram };
