/** Other rules and step sizes from the same start, and each one's error on a log scale. */

import { scaleLinear } from "d3-scale";
import { useRef } from "preact/hooks";
import { count, number, plural } from "../core/format.ts";
import { PALETTE, theme } from "../core/theme.ts";
import { line } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { Segmented, useSize } from "../ui/index.ts";
import { live, type Rival } from "./live.ts";
import { isNewton, type Path, type Rule, ruleOf, RULES, switchTo } from "./types.ts";

const SMALLEST_EXPONENT = -16;
const MARGIN = { left: 40, right: 18, top: 12, bottom: 20 };
export const SPANS = { "12": "12", "100": "100", "1000": "1,000" };

const byRule = (rule: Rule, colour: string): Rival => ({
  title: RULES[rule],
  colour,
  races: (own) => own.rule !== rule,
  change: (own) => switchTo(rule, own),
});

const bySize = (title: string, factor: number, colour: string): Rival => ({
  title,
  colour,
  races: (own) => !isNewton(own.rule),
  change: (_, stepSize) => ({ step_size: factor * stepSize, line_search: false }),
});

export const RIVALS = {
  "gradient": byRule("gradient", PALETTE[4]),
  "momentum": byRule("momentum", PALETTE[3]),
  "adam": byRule("adam", PALETTE[7]),
  "newton": byRule("newton", PALETTE[2]),
  "damped-newton": byRule("damped-newton", PALETTE[5]),
  "third": bySize("h ÷ 3", 1 / 3, PALETTE[8]),
  "double": bySize("h × 2", 2, PALETTE[6]),
  "all-rows": {
    title: "All rows",
    colour: PALETTE[1],
    races: (own) => Boolean(own.batch_size),
    change: () => ({ batch_size: null }),
  } as Rival,
};

interface Runner {
  title: string;
  colour: string;
  path: Path;
}

/** The power of ten of the distance to the path's target, or failing that to another's. */
function errors(path: Path, fallback: number[] | null): number[] {
  const target = path.target ?? fallback;
  if (!target) return [];
  const distance = (at: number[]) => Math.hypot(...at.map((value, axis) => value - target[axis]));
  return path.positions.map((at) => Math.max(SMALLEST_EXPONENT, Math.log10(distance(at))));
}

function ErrorChart({ runners, span }: { runners: Runner[]; span: number }) {
  const box = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(box).value;
  const fallback = runners.find(({ path }) => path.target)?.path.target ?? null;
  const series = runners.map(({ path }) => errors(path, fallback).slice(0, span + 1));
  const top = Math.ceil(Math.min(Math.max(SMALLEST_EXPONENT + 3, ...series.flat()), (series[0][0] ?? 0) + 4));
  const x = scaleLinear([0, span], [MARGIN.left, width - MARGIN.right]);
  const bottom = Math.floor(Math.min(top - 3, ...series.flat()));
  const y = scaleLinear([bottom, top], [height - MARGIN.bottom, MARGIN.top]);
  return (
    <div ref={box} class="drawing race-chart" data-testid="race-chart">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label="Each rule's error by iteration, on a log scale"
      >
        {y.ticks(4).filter(Number.isInteger).map((power) => (
          <g key={power} transform={`translate(0 ${y(power)})`}>
            <line x1={MARGIN.left} x2={width - MARGIN.right} />
            <text x={MARGIN.left - 5} dy="0.32em" text-anchor="end">
              10<tspan dy="-0.45em" font-size="0.8em">{number(power)}</tspan>
            </text>
          </g>
        ))}
        {x.ticks(5).map((at) => (
          <text key={at} x={x(at)} y={height - 4} text-anchor="middle">{count(at)}</text>
        ))}
        {series.map((powers, index) => {
          const points = powers.map((power, at) => [x(at), y(power)]);
          return (
            <g key={runners[index].title} style={{ color: runners[index].colour }}>
              <path d={line(points)} />
              {(span <= 20 ? points : points.slice(-1)).map(([cx, cy]) => (
                <circle key={cx} cx={cx} cy={cy} r={2.6} />
              ))}
            </g>
          );
        }).reverse()}
      </svg>
    </div>
  );
}

/** The iterations that a path took, or how it failed. */
function result(path?: Path): string {
  if (!path) return "";
  if (path.status === "running") return `${count(path.iterations)}+ hops`;
  return path.status === "converged" ? plural(path.iterations, "hop") : path.status.replace("-", " ");
}

export function Race({ session }: { session: Session }) {
  const model = live(session);
  const { span } = model;
  const own = ruleOf(session.state.value!);
  const ahead = model.plan.value && model.ahead.value;
  const runners: Runner[] = !ahead ? [] : [
    { title: RULES[ahead.question.settings.rule], colour: theme.value.accent, path: ahead.path },
    ...ahead.racers.map((rival, index) => ({ ...rival, path: ahead.rivals[index] })),
  ];
  const chosen = model.rivals.value;
  const toggle = (rival: Rival) =>
    model.rivals.value = chosen.includes(rival)
      ? chosen.filter((other) => other !== rival)
      : [...chosen, rival];
  return (
    <div class="race">
      <div class="race-rivals" role="group" aria-label="Race against">
        <button
          type="button"
          class="race-rival"
          style={{ "--colour": theme.value.accent }}
          aria-pressed
          disabled
        >
          This run <b>{result(ahead?.path)}</b>
        </button>
        {Object.values(RIVALS).filter((rival) => rival.races(own)).map((rival) => (
          <button
            key={rival.title}
            type="button"
            class="race-rival"
            style={{ "--colour": rival.colour }}
            aria-pressed={chosen.includes(rival)}
            onClick={() => toggle(rival)}
          >
            {rival.title} <b>{result(ahead?.rivals[ahead.racers.indexOf(rival)])}</b>
          </button>
        ))}
      </div>
      <div class="race-caption">
        <span>Distance left, by iteration</span>
        <Segmented
          label="Iterations shown"
          options={SPANS}
          value={span.value}
          onChange={(value) => span.value = value}
        />
      </div>
      {runners.some(({ path }) => path.target)
        ? <ErrorChart runners={runners} span={Number(span.value)} />
        : ahead && <p class="empty">This path nears no minimum. Race another rule against it.</p>}
    </div>
  );
}
