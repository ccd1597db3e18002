/** Newton's method as root-finding: the graph of f′, and its tangent followed down to zero. */

import { extent, pairs } from "d3-array";
import { scaleLinear } from "d3-scale";
import { useRef } from "preact/hooks";
import { number } from "../core/format.ts";
import { finite, overviewOf, started } from "../descent/types.ts";
import { line } from "../plot/painter.ts";
import { padded, type Range } from "../plot/view.ts";
import type { Session } from "../run/session.ts";
import { useSize } from "../ui/index.ts";

export function Tangent({ session }: { session: Session }) {
  const box = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(box).value;
  const frame = session.frame.value!;
  const { x: xs, values: [values] } = overviewOf(frame).grid;
  const slopes = pairs([...xs.keys()], (a, b) => [
    (xs[a] + xs[b]) / 2,
    ((values[b] ?? NaN) - (values[a] ?? NaN)) / (xs[b] - xs[a]),
  ]);
  const x = scaleLinear(extent(xs) as Range, [0, width]);
  const y = scaleLinear(padded(extent([0, ...slopes.map(([, slope]) => slope)]) as Range, 0.12), [height, 0]);
  const at = ([across, up]: number[]) => [x(across), y(up)];

  const state = started(frame.state);
  const { center = [], slope = [], vertex = [] } = state?.surrogate ?? {};
  const tangent = [...center, ...slope, ...vertex];
  const here = state && [...state.position, ...state.gradient];
  return (
    <div ref={box} class="tangent">
      <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label="The graph of f′, and its tangent">
        <path class="zero" d={`M0 ${y(0)}H${width}`} />
        <text x={width} y={y(0) + 14} text-anchor="end">f′ = 0</text>
        <path class="curve" d={line(slopes.map(at))} />
        {tangent.length === 3 && finite(tangent) && (
          <g class="phase-approximate">
            <path d={line([at(tangent), at([tangent[2], 0])])} />
            <circle class="hollow" cx={x(tangent[2])} cy={y(0)} r={4} />
            <text x={x(tangent[2])} y={y(0) + 17}>{number(tangent[2])}</text>
          </g>
        )}
        {here && finite(here) && <circle class="phase-update" cx={x(here[0])} cy={y(here[1])} r={4.5} />}
      </svg>
    </div>
  );
}
