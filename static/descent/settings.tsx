/** The rule, its step size and the start. A slider previews while it moves, and stores when it is let go. */

import { number } from "../core/format.ts";
import type { Session } from "../run/session.ts";
import { NumberInput, Select, Slider, Switch } from "../ui/index.ts";
import { Standardise } from "./data-settings.tsx";
import { live } from "./live.ts";
import { reportOnShow } from "./paths.ts";
import { asRegression, isNewton, overviewOf, ruleOf, RULES, type RuleSettings, switchTo } from "./types.ts";

const STEP_MODES = {
  fixed: "Fixed",
  automatic: "Automatic",
  search: "Line search",
  exact: "Exact line search",
};

function StepSize({ session }: { session: Session }) {
  const model = live(session);
  const frame = session.frame.value!;
  const { rule, step_size, line_search, momentum } = ruleOf(frame.state);
  const report = reportOnShow({ session, frame, live: true });
  const inUse = step_size ?? (report?.surrogate ?? model.ahead.value?.start?.surrogate)?.step_size ?? 0.1;
  // The track is set by the start, so that it holds still under a moving thumb.
  const curvature = Math.max(
    0,
    ...overviewOf(frame).start?.hessian.flat().map((entry) => Math.abs(entry ?? 0)) ?? [],
  );
  const middle = 10 ** Math.round(Math.log10(rule === "adam" || !curvature ? 0.1 : 1 / curvature));
  // Where a diverged run ended says nothing about the step size to choose.
  const limit = (frame.state.status === "diverged" ? model.ahead.value?.start : report)?.stability_limit;
  const modes = {
    fixed: { step_size: Number(inUse.toPrecision(2)), line_search: false },
    automatic: { step_size: null, line_search: false },
    search: { step_size: null, line_search: true },
    exact: { step_size: null, line_search: "exact" as const },
  };
  const follow = (change: (value: number) => Partial<RuleSettings>) => ({
    onInput: (value: number) => void model.tryOut(change(value)),
    onChange: (value: number) => model.commit(change(value)),
  });
  return (
    <>
      <Select
        label="Step"
        options={STEP_MODES}
        value={line_search === "exact"
          ? "exact"
          : line_search
          ? "search"
          : step_size === null
          ? "automatic"
          : "fixed"}
        onChange={(mode) => model.commit(modes[mode])}
      />
      <Slider
        log
        label="Step size h"
        min={Math.min(middle / 100, step_size ?? Infinity)}
        max={Math.max(middle * 20, Math.min(middle * 1000, 1), step_size ?? 0)}
        value={inUse}
        mark={limit
          ? { value: limit, label: `${rule === "momentum" ? "2(1+β)" : "2"}/λmax = ${number(limit, 2)}` }
          : undefined}
        {...follow((step_size) => ({ step_size, line_search: line_search === true }))}
      />
      {rule !== "gradient" && (
        <Slider
          label="Momentum β"
          min={0}
          max={0.99}
          step={0.01}
          value={momentum}
          typedMax={0.9999}
          {...follow((momentum) => ({ momentum }))}
        />
      )}
    </>
  );
}

function BatchSize({ session }: { session: Session }) {
  const model = live(session);
  const rows = session.state.value!.clustered_rows;
  const change = (size: number) => ({ batch_size: size >= rows ? null : size });
  if (rows < 2) return null;
  return (
    <Slider
      log
      whole
      label="Rows in each step"
      min={1}
      max={rows}
      value={Math.min(rows, model.plan.value?.settings.batch_size ?? rows)}
      onInput={(size) => void model.tryOut(change(size))}
      onChange={(size) => model.commit(change(size))}
    />
  );
}

function Start({ session }: { session: Session }) {
  const model = live(session);
  const { variables } = overviewOf(session.frame.value!);
  return (
    <div class="field descent-start">
      <span>Start</span>
      <div>
        {model.plan.value?.position.map((value, axis) => (
          <label key={axis}>
            <i>{asRegression(session.state.value!) ? "ab"[axis] : variables[axis]}</i>
            <NumberInput
              aria-label={`Start ${variables[axis]}`}
              value={value}
              onChange={(typed) => model.commit({}, model.plan.peek()!.position.with(axis, typed))}
            />
          </label>
        ))}
      </div>
    </div>
  );
}

export function Settings({ session }: { session: Session }) {
  const model = live(session);
  const settings = ruleOf(session.state.value!);
  return (
    <div class="stack descent-settings">
      <Select
        label="Rule"
        options={RULES}
        value={settings.rule}
        onChange={(rule) => model.commit(switchTo(rule, settings))}
      />
      {!isNewton(settings.rule) && <StepSize session={session} />}
      {asRegression(session.state.value!) && <BatchSize session={session} />}
      <Standardise session={session} />
      <Start session={session} />
      <Switch
        label="Colour by destination"
        value={model.showBasins.value}
        onChange={(on) => model.showBasins.value = on}
      />
    </div>
  );
}
