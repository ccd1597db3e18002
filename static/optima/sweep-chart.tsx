/** Measures against k, one above the other. Each k is a button. */

import { extent } from "d3-array";
import { scaleLinear } from "d3-scale";
import { useRef } from "preact/hooks";
import { number } from "../core/format.ts";
import type { Schema } from "../core/types.ts";
import { line } from "../plot/painter.ts";
import { useSize } from "../ui/index.ts";

export type Result = Schema["Surveyed"]["results"][number];

export const MEASURES = { J: "J", silhouette: "Silhouette", bic: "BIC" };

export type Measure = keyof typeof MEASURES;

interface Props {
  results: Result[];
  measures: Measure[];
  suggested: number | null;
  current: number;
  onChoose(result: Result): void;
}

const TITLES_WIDTH = 62;
const AXIS_HEIGHT = 17;
const LABEL_WIDTH = 18;

export function SweepChart({ results, measures, suggested, current, onChoose }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame).value;
  const column = (width - TITLES_WIDTH) / results.length;
  const x = (k: number) => TITLES_WIDTH + (k - results[0].k + 0.5) * column;
  const band = (height - AXIS_HEIGHT) / measures.length;
  const every = [1, 2, 5, 10, 20].find((every) => every * column >= LABEL_WIDTH) ?? 50;

  const bands = measures.map((measure, index) => {
    // A collapsed fit's values mean little, and would flatten the rest.
    const shown = results.filter((result) => result.sound && result[measure] !== null);
    const [low = 0, high = 0] = extent(shown, (result) => result[measure]!);
    const y = scaleLinear([low, high], [band - 7, 7]);
    return (
      <g key={measure} transform={`translate(0 ${index * band})`} class={`measure-${measure}`}>
        <line x2={width} y1={band} y2={band} />
        <text y={band / 2}>{MEASURES[measure]}</text>
        <path d={line(shown.map((result) => [x(result.k), y(result[measure]!)]))} />
        {shown.map((result) => (
          <circle
            key={result.k}
            cx={x(result.k)}
            cy={y(result[measure]!)}
            r={result.k === suggested ? 4 : 2.4}
          />
        ))}
      </g>
    );
  });

  return (
    <div ref={frame} class="drawing sweep-chart">
      <div class="sweep-columns" style={{ left: `${100 * TITLES_WIDTH / (width || 1)}%` }}>
        {results.map((result) => {
          const values = measures.map((measure) => `${MEASURES[measure]} ${number(result[measure], 3)}`);
          const label = `k = ${result.k}: ${result.sound ? values.join(", ") : "collapsed or diverged"}`;
          return (
            <button
              key={result.k}
              type="button"
              class={`${result.k === suggested ? "suggested" : ""} ${result.sound ? "" : "unsound"}`}
              title={label}
              aria-label={label}
              aria-current={result.k === current}
              onClick={() => onChoose(result)}
            >
              {result.k % every ? "" : result.k}
            </button>
          );
        })}
      </div>
      {width > 0 && (
        <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
          {bands}
          <text y={height - AXIS_HEIGHT / 2}>k</text>
        </svg>
      )}
    </div>
  );
}
