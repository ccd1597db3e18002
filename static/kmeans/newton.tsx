/** Shows that the mean update is Newton's step on J with the labels frozen. */

import { range } from "d3-array";
import { scaleLinear } from "d3-scale";
import { useRef, useState } from "preact/hooks";
import { project } from "../clustering/cloud.ts";
import { type ClusterFrame, clusterFrame } from "../clustering/frame.ts";
import { number } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import type { StateOf } from "../core/types.ts";
import { line } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { Tex, useSize } from "../ui/index.ts";
import { ruleOf } from "./rules.tsx";

interface Parabola {
  /** Where the centroid was when the labels were frozen. */
  from: number;
  slope: number;
  curvature: number;
  vertex: number;
  /** The cluster's standard deviation about `from`, which sets the picture's width. */
  spread: number;
  /** Where the update took it, once it has. */
  landed: number | null;
}

/** J against one centroid's place along the plot's horizontal axis, measured from the plotted points. */
function parabolaOf({ cloud, labels, state }: ClusterFrame, cluster: number): Parabola | null {
  if (!labels || !state.assigned_centroids || !state.sizes?.[cluster]) return null;
  const [from] = project(cloud, state.assigned_centroids[cluster]);
  const { x, projection } = cloud;
  let [pull, squares] = [0, 0];
  for (let row = 0; row < labels.length; row++) {
    if (labels[row] !== cluster) continue;
    pull += from - x[row];
    squares += (from - x[row]) ** 2;
  }
  // J is in the clustered units, and the axis may be in the data's own.
  const unit = Math.hypot(
    ...projection.basis[0].map((weight, column) => weight * (state.scale?.[column] ?? 1)),
  );
  const slope = 2 * pull / state.clustered_rows / unit ** 2;
  const curvature = 2 * state.sizes[cluster] / state.clustered_rows / unit ** 2;
  const landed = state.phase === "update" ? project(cloud, state.centroids![cluster])[0] : null;
  const spread = Math.sqrt(squares / state.sizes[cluster]);
  return { from, slope, curvature, vertex: from - slope / curvature, spread, landed };
}

function Picture({ parabola, colour }: { parabola: Parabola; colour: string }) {
  const box = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(box).value;
  const { from, vertex, landed, spread } = parabola;
  const reach = 1.25 * Math.max(Math.abs(from - vertex), Math.abs((landed ?? from) - vertex), spread / 100) ||
    1;
  const x = scaleLinear([vertex - reach, vertex + reach], [8, width - 8]);
  const y = (at: number) => height - 22 - (height - 26) * ((at - vertex) / reach) ** 2;
  const curve = range(41).map((index) => vertex + reach * (index / 20 - 1));
  return (
    <div ref={box} class="drawing parabola">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label="J as a parabola in the centroid, lowest at the mean"
      >
        <path class="curve" d={line(curve.map((at) => [x(at), y(at)]))} />
        <path class="hop" d={line([[x(from), y(from)], [x(landed ?? vertex), y(landed ?? vertex)]])} />
        <path class="hop" d={`M${x(vertex)} ${y(vertex) - 4}v10`} />
        <text x={x(vertex)} y={height - 3}>vertex = mean = {number(vertex)}</text>
        <circle
          cx={x(from)}
          cy={y(from)}
          r={5}
          fill={landed === null ? colour : "var(--paper)"}
          stroke={colour}
        />
        {landed !== null && <circle cx={x(landed)} cy={y(landed)} r={5} fill={colour} stroke={colour} />}
      </svg>
    </div>
  );
}

const tex = (value: number) => number(value).replaceAll(",", "").replace(/e(.*)/, String.raw`\cdot 10^{$1}`);

export function NewtonPanel({ session }: { session: Session }) {
  const [chosen, setChosen] = useState(0);
  const frame = clusterFrame(session)!;
  const { k } = frame.state.settings;
  const cluster = Math.min(chosen, k - 1);
  const parabola = parabolaOf(frame, cluster);
  // The page has no row weights to measure a weighted parabola with.
  if (!frame.labels || (frame.state as StateOf<"kmeans">).masses) {
    return (
      <p class="empty">
        Once the points are assigned and their labels frozen, J is a parabola in each centroid. Newton's
        method jumps to a parabola's vertex, and that vertex is the mean.
      </p>
    );
  }
  return (
    <div class="newton">
      <div class="field">
        <p class="muted">Labels frozen, J is a parabola in</p>
        <select
          aria-label="Centroid"
          value={cluster}
          onChange={(event) => setChosen(+event.currentTarget.value)}
        >
          {range(k).map((j) => <option key={j} value={j}>centroid {j + 1}</option>)}
        </select>
      </div>
      {!parabola ? <p class="empty">This cluster has no points, so its parabola is flat.</p> : (
        <>
          <Picture parabola={parabola} colour={clusterColour(cluster)} />
          <Tex>
            {String.raw`\mu - \tfrac{J'}{J''} = ${tex(parabola.from)} - \tfrac{${tex(parabola.slope)}}{${
              tex(parabola.curvature)
            }} = ${tex(parabola.vertex)}`}
          </Tex>
          <small class="muted">
            Along {frame.cloud.projection.axes[0].label}, {ruleOf(frame.state) === "mean"
              ? "Newton's step is the mean update."
              : "this rule uses h in place of 1/J″."}
          </small>
        </>
      )}
    </div>
  );
}
