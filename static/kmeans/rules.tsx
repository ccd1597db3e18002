import { sum } from "d3-array";
import type { Note, State, StateOf } from "../core/types.ts";
import type { Cure } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import { Button, Select, Slider } from "../ui/index.ts";

const RULES = { mean: "Mean (Newton)", gradient: "Gradient step", stochastic: "Stochastic step" };

/** A step of this size never carries a centroid past its mean. */
const SAFE_STEP = 0.5;

export const ruleOf = (state: State) => state.settings.update_rule as keyof typeof RULES;

export function cure({ code }: Note, session: Session): Cure | null {
  if (code !== "diverged") return null;
  return {
    label: `Use ${SAFE_STEP}`,
    async run() {
      await session.player.reset();
      if (await session.configure({ step_size: SAFE_STEP })) session.player.play();
    },
  };
}

export function RuleSettings({ session }: { session: Session }) {
  const state = session.state.value as StateOf<"kmeans">;
  const rule = ruleOf(state);
  const given = state.settings;
  const rows = state.clustered_rows;
  const masses = (state.masses ?? state.sizes) as number[] | null;
  return (
    <>
      <Select
        label="Update"
        options={RULES}
        value={rule}
        onChange={(update_rule) => session.configure({ update_rule })}
      />
      {rule !== "mean" && (
        <Slider
          log
          label={given.step_size == null ? "Step size, h (automatic)" : "Step size, h"}
          min={0.05}
          max={Math.max(10, 2 * state.settings.k)}
          value={given.step_size ?? state.step_size ?? SAFE_STEP}
          mark={masses
            ? { value: sum(masses) / Math.max(...masses), label: "unstable past here" }
            : undefined}
          onChange={(step_size) => session.configure({ step_size })}
        />
      )}
      {rule === "stochastic" && rows > 1 && (
        <Slider
          log
          whole
          label="Batch size"
          min={1}
          max={rows}
          value={given.batch_size ?? state.batch_size ?? rows / 3}
          onChange={(batch_size) => session.configure({ batch_size })}
        />
      )}
      {rule !== "mean" && (given.step_size ?? given.batch_size) != null && (
        <Button onClick={() => session.configure({ step_size: null, batch_size: null })}>
          Choose sizes for me
        </Button>
      )}
    </>
  );
}
