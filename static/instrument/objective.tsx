import type { ComponentChildren } from "preact";
import { number, plain } from "../core/format.ts";
import { stretchOf } from "../run/history.ts";
import type { Session } from "../run/session.ts";
import { Chart, type ChartLine, LegendItem } from "./chart.tsx";

/** J, or another field of the history, as a line for a `Chart`. */
function historyLine(session: Session, field = "J"): ChartLine {
  const points = stretchOf(session.history.value, session.state.value?.step ?? 0).map((entry) => ({
    step: entry.step,
    phase: entry.phase,
    value: (entry[field] ?? null) as number | null,
  }));
  return { label: field, points };
}

interface Props {
  session: Session;
  /** Replaces the run's own lines. Those with a colour get a place in the legend. */
  lines?: ChartLine[];
  log?: boolean;
  /** Names the panel where a page has several. */
  title?: string;
  /** The last step to chart, for a run whose later steps must not be given away. */
  until?: number;
  onScrub?(step: number): void;
  /** Small controls for the heading. */
  children?: ComponentChildren;
}

/** The objective's value over its chart, which scrubs the run. */
export function ObjectivePanel(props: Props) {
  const { session, title = "Objective", until = Infinity, lines, log, onScrub, children } = props;
  const frame = session.frame.value;
  const state = frame?.state;
  const symbol = frame?.method.symbol ?? "J";
  const series = (frame?.method.series ?? []).map(({ field, label }) => ({
    ...historyLine(session, field),
    label,
    colour: "var(--ink)",
    dashed: true,
  }));
  const drawn = (lines ?? [historyLine(session), ...series]).map((line) => ({
    ...line,
    points: line.points.filter(({ step }) => step <= until),
  }));
  const halves = drawn.some((line) => !line.colour) ? frame?.method.card(frame.state).slice(1) : [];
  const total = children ? null : frame?.method.total?.(frame.state);
  const invitation = session.obstacle.value ? "" : `Press play and watch ${symbol} fall.`;
  return (
    <section class="panel objective" aria-label={title}>
      <header>
        <p class="objective-value">
          <i>{symbol}</i> = <span data-testid="objective">{state?.J == null ? "" : plain(state.J, 6)}</span>
        </p>
        {state && state.status !== "running" && (
          <span class={`chip ${state.status === "converged" ? "good" : "bad"}`}>
            {state.status.replace("-", " ")}
          </span>
        )}
        {children}
      </header>
      {total && (
        <p class="objective-total">
          {total.label} <b data-testid="total">{number(total.value, 6)}</b>
        </p>
      )}
      <Chart
        lines={drawn}
        step={state?.step}
        log={log}
        onScrub={onScrub ?? ((step) => session.player.seek(step))}
        placeholder={`${frame?.method.objective ?? ""} ${invitation}`}
      />
      <div class="legend">
        <span class="legend-step">{state && `Step ${state.step}`}</span>
        {halves?.map(({ phase, action }) => <LegendItem key={phase} label={action} phase={phase} />)}
        {drawn.map((line) => line.colour && <LegendItem key={line.label} {...line} />)}
      </div>
    </section>
  );
}
