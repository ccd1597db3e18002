/** The rule, its step size and the start. A slider previews while it moves, and stores when it is let go. */

import { number } from "../core/format.ts";
import type { Session } from "../run/session.ts";
import { NumberInput, Select, Slider, Switch } from "../ui/index.ts";
import { live } from "./live.ts";
import { reportOnShow } from "./paths.ts";
import { isNewton, overviewOf, RULES, type RuleSettings, settingsOf, switchTo } from "./types.ts";

const STEP_MODES = { fixed: "Fixed", automatic: "Automatic", search: "Line search" };

function StepSize({ session }: { session: Session }) {
  const model = live(session);
  const frame = session.frame.value!;
  const { rule, step_size, line_search, momentum } = settingsOf(frame.state);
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
  };
  const follow = (name: keyof RuleSettings) => ({
    onInput: (value: number) => void model.tryOut({ [name]: value }),
    onChange: (value: number) => model.commit({ [name]: value }),
  });
  return (
    <>
      <Select
        label="Step"
        options={STEP_MODES}
        value={line_search ? "search" : step_size === null ? "automatic" : "fixed"}
        onChange={(mode) => model.commit(modes[mode])}
      />
      <Slider
        log
        label="Step size h"
        min={Math.min(middle / 100, step_size ?? Infinity)}
        max={Math.max(middle * 20, step_size ?? 0)}
        value={inUse}
        mark={limit
          ? { value: limit, label: `${rule === "momentum" ? "2(1+β)" : "2"}/λmax = ${number(limit, 2)}` }
          : undefined}
        {...follow("step_size")}
      />
      {rule !== "gradient" && (
        <Slider label="Momentum β" min={0} max={0.99} step={0.01} value={momentum} {...follow("momentum")} />
      )}
    </>
  );
}

function Start({ session }: { session: Session }) {
  const model = live(session);
  const position = model.plan.value?.position ?? [];
  return (
    <div class="field descent-start">
      <span>Start</span>
      <div>
        {position.map((value, axis) => (
          <NumberInput
            key={axis}
            aria-label={`Start ${"xy"[axis]}`}
            value={value}
            onChange={(typed) => model.commit({}, position.with(axis, typed))}
          />
        ))}
      </div>
    </div>
  );
}

export function Settings({ session }: { session: Session }) {
  const model = live(session);
  const settings = settingsOf(session.state.value!);
  return (
    <div class="stack descent-settings">
      <Select
        label="Rule"
        options={RULES}
        value={settings.rule}
        onChange={(rule) => model.commit(switchTo(rule, settings))}
      />
      {!isNewton(settings.rule) && <StepSize session={session} />}
      <Start session={session} />
      <Switch
        label="Colour by destination"
        value={model.showBasins.value}
        onChange={(on) => model.showBasins.value = on}
      />
    </div>
  );
}
