import { extent } from "d3-array";
import { scaleLinear, scaleLog } from "d3-scale";
import { useId, useRef } from "preact/hooks";
import { number } from "../core/format.ts";
import { line, type Point } from "../plot/painter.ts";
import { padded } from "../plot/view.ts";
import { useSize } from "../ui/index.ts";

export interface ChartLine {
  label: string;
  /** A null value breaks the line. */
  points: { step: number; value: number | null; phase?: string }[];
  /** Without one, each drop takes the colour of its point's phase. */
  colour?: string;
  dashed?: boolean;
  /** Join the points directly, not as a staircase. */
  straight?: boolean;
}

interface Props {
  lines: ChartLine[];
  /** The step on show. What comes after it is faded. */
  step?: number;
  onScrub?(step: number): void;
  /** Values that are not positive are left out. */
  log?: boolean;
  /** Shown while there is nothing to draw. */
  placeholder?: string;
}

const MARGIN = { top: 8, right: 8, bottom: 8 };
const FEWEST_STEPS = 10;
const MOST_DOTS = 60;
/** A change below this share of the value is drawn as none: its ticks would need a dozen digits. */
const LEAST_CHANGE = 1e-9;

function valueAxis(values: number[], log: boolean, height: number) {
  const [low = 1, high = 1] = extent(values);
  const range = [height - MARGIN.bottom, MARGIN.top];
  const wanted = Math.max(3, height / 40);
  if (log && high > 100 * low) {
    const decades = scaleLinear([Math.log10(low), Math.log10(high)], range).ticks(wanted).filter(
      Number.isInteger,
    );
    return { y: scaleLog([low, high], range), ticks: decades.map((power) => 10 ** power), digits: 1 };
  }
  const level = high - low < LEAST_CHANGE * Math.max(-low, high);
  const domain = padded([low, level ? low : high], 0.03);
  const ticks = scaleLinear(domain, range).ticks(wanted);
  const digits = Math.ceil(Math.log10(Math.max(-low, high) / (domain[1] - domain[0]))) + 3 || 3;
  const y = log && domain[0] > 0
    ? scaleLog(domain, range)
    : log
    ? scaleLog([low, high], range)
    : scaleLinear(domain, range);
  return { y, ticks: ticks.filter((tick) => !log || tick >= low), digits: Math.min(Math.max(digits, 3), 15) };
}

function Trace({ series, place }: { series: ChartLine; place(point: ChartLine["points"][0]): Point }) {
  const { points, colour } = series;
  const places = points.map(place);
  const paths = new Map<string, string>();
  const phaseOf = (index: number) => colour ? "" : `phase-${points[index]?.phase}`;
  const add = (index: number, corners: Point[]) =>
    paths.set(phaseOf(index), (paths.get(phaseOf(index)) ?? "") + line(corners));
  if (series.straight) add(0, places);
  else {
    places.forEach(([x, y], index) => {
      const [before, after] = [places[index - 1], places[index + 1]];
      add(index, [[x, before?.[1] ?? y], [x, y], [Number.isFinite(after?.[1]) ? after[0] : x, y]]);
    });
  }
  return (
    <g class={`trace ${series.dashed ? "dashed" : ""}`} style={{ color: colour }}>
      {[...paths].map(([phase, data]) => <path key={phase} class={phase} d={data} />)}
      {points.length <= MOST_DOTS && !series.dashed &&
        places.map(([x, y], index) =>
          Number.isFinite(y) && <circle key={index} class={phaseOf(index)} cx={x} cy={y} r={2.5} />
        )}
    </g>
  );
}

/** Values against steps. With `onScrub` it is a slider too. It fills its parent. */
export function Chart({ lines, step, onScrub, log = false, placeholder }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const clip = useId();
  const { width, height } = useSize(frame).value;
  const drawable = (value: number | null): value is number => value !== null && (!log || value > 0);
  const points = lines.flatMap((series) => series.points);
  const values = points.map((point) => point.value).filter(drawable);
  const [first = 0, last = 0] = extent(points, (point) => point.step);
  const end = Math.max(last, first + FEWEST_STEPS);
  const { y, ticks, digits } = valueAxis(values, log, height);
  const labels = values.length ? ticks.map((tick) => ({ tick, text: number(tick, digits) })) : [];
  const left = 12 + 6 * Math.max(3, ...labels.map(({ text }) => text.length));
  const x = scaleLinear([first, end], [left, width - MARGIN.right]);
  const cursor = x(Math.max(first, Math.min(step ?? end, end)));
  const traces = lines.toReversed().map((series) => (
    <Trace
      key={series.label}
      series={series}
      place={({ step, value }) => [x(step), drawable(value) ? y(value) : NaN]}
    />
  ));

  return (
    <div ref={frame} class="drawing chart">
      {width > 0 && values.length > 0 && (
        <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
          {labels.map(({ tick, text }) => (
            <g key={tick} class="tick" transform={`translate(0 ${y(tick)})`}>
              <line x1={left} x2={width} />
              <text x={left - 7}>{text}</text>
            </g>
          ))}
          {step !== undefined && <line class="cursor" x1={cursor} x2={cursor} y2={height} />}
          {step !== undefined && onScrub && (
            <rect class="grip" x={cursor - 6} y={height - 4} width={12} height={6} rx={3} />
          )}
          <clipPath id={clip}>
            <rect width={cursor + 3} height={height} />
          </clipPath>
          {step !== undefined && step < last && <g class="future">{traces}</g>}
          <g clip-path={`url(#${clip})`}>{traces}</g>
        </svg>
      )}
      {values.length === 0 && <p class="empty">{placeholder}</p>}
      {onScrub && values.length > 0 && width > 0 && (
        <input
          type="range"
          aria-label="Step on show"
          min={first}
          max={end}
          value={step}
          style={{ left: `${100 * left / width}%`, width: `${100 * (width - left - MARGIN.right) / width}%` }}
          onInput={({ currentTarget: input }) => {
            input.valueAsNumber = Math.min(input.valueAsNumber, last);
            onScrub(input.valueAsNumber);
          }}
        />
      )}
    </div>
  );
}

export function LegendItem({ label, colour, dashed, phase }: Partial<ChartLine> & { phase?: string }) {
  return (
    <span class="legend-item">
      <i class={`${dashed ? "dashed" : ""} ${phase ? `phase-${phase}` : ""}`} style={{ color: colour }} />
      {label}
    </span>
  );
}
