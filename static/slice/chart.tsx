import { extent } from "d3-array";
import { scaleLinear } from "d3-scale";
import { curveMonotoneX, line as curve } from "d3-shape";
import { useId, useRef } from "preact/hooks";
import { distinguish } from "../core/format.ts";
import type { Schema } from "../core/types.ts";
import type { Point } from "../plot/painter.ts";
import { useSize } from "../ui/index.ts";

export type Slice = Schema["Slice"];

interface Props {
  slice: Slice;
  /** Whether the update has been taken. */
  moved: boolean;
}

const AXIS_HEIGHT = 20;

const smooth = curve<Point>().curve(curveMonotoneX).defined(([, y]) => Number.isFinite(y));

export function SliceChart({ slice, moved }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const clip = useId();
  const { width, height } = useSize(frame).value;
  const { t, minimum } = slice;
  const [objective, surrogate] = [slice.objective, slice.surrogate].map((values) =>
    values.map((v) => v ?? NaN)
  );
  const at = (values: number[], where: number) => scaleLinear(t, values)(where);
  const [now, landed, below] = [surrogate[t.indexOf(0)], surrogate[t.indexOf(1)], objective[t.indexOf(1)]];

  // The curves soar at the ends; the window is on the descent.
  const [low = 0] = extent([...objective, ...surrogate]);
  const high = Math.max(now, landed);
  const depth = high - low || Math.abs(now) * 1e-9 || 1;
  const floor = height - AXIS_HEIGHT;
  const ends = distinguish(now, landed);
  const left = 10 + 6.2 * Math.max(...ends.map((text) => text.length));
  const x = scaleLinear([t[0], t.at(-1)!], [left, width - 2]);
  const y = scaleLinear([low - 0.2 * depth, high + 0.35 * depth], [floor, 0]);
  const path = (values: number[], from = -Infinity, to = Infinity) =>
    smooth(t.flatMap((each, i): Point[] => each >= from && each <= to ? [[x(each), y(values[i])]] : [])) ??
      "";

  const lowest = t[0] <= minimum && minimum <= t.at(-1)! ? at(surrogate, minimum) : null;
  const lastInView = t.findLastIndex((each, i) => each <= 1.95 && y(surrogate[i]) > 24);
  return (
    <div
      ref={frame}
      class="drawing chart"
      role="img"
      aria-label={`Along the update, the surrogate goes from ${ends[0]} to ${ends[1]}.`}
    >
      {width > 0 && (
        <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
          <clipPath id={clip}>
            <rect x={left} width={Math.max(0, width - left)} height={Math.max(0, floor)} />
          </clipPath>
          {[now, landed].map((value, i) =>
            (!i || Math.abs(y(now) - y(landed)) > 11) && (
              <g key={i} class="tick" transform={`translate(0 ${y(value)})`}>
                <line x1={left} x2={x(i)} />
                <text x={left - 7}>{ends[i]}</text>
              </g>
            )
          )}
          <path
            class="slice-axis"
            d={`M${left} ${floor}H${width}M${x(0)} ${y(now)}V${floor + 4}M${x(1)} ${y(landed)}V${floor + 4}`}
          />
          <text class="slice-place" x={x(0)} y={height - 3}>{moved ? "before" : "now"}</text>
          <text class="slice-place" x={x(1)} y={height - 3}>
            {moved ? "now" : "next"}
          </text>
          <g clip-path={`url(#${clip})`}>
            <path class="slice-objective" d={path(objective)} />
            <path class="slice-surrogate" d={path(surrogate)} />
            <path class="slice-descent" d={path(surrogate, 0, 1)} />
          </g>
          <path class="slice-gap" d={`M${x(1)} ${y(landed)}V${y(below)}`} />
          {lowest !== null && (
            <g class="slice-minimum" transform={`translate(${x(minimum)} ${y(lowest)})`}>
              <circle r={5} />
              <text y={-11}>minimum</text>
            </g>
          )}
          {lastInView >= 0 && (
            <text class="slice-label of-surrogate" x={x(t[lastInView]) - 7} y={y(surrogate[lastInView]) - 7}>
              surrogate
            </text>
          )}
          <text class="slice-label" x={x(1) + 8} y={Math.min(floor - 5, y(low) + 14)}>true objective</text>
          <circle
            class="slice-ball"
            r={4.5}
            style={{ offsetPath: `path("${path(surrogate, 0, 1)}")`, offsetDistance: moved ? "100%" : "0%" }}
          />
        </svg>
      )}
    </div>
  );
}
