import type { Session } from "../core/session.ts";
import type { State } from "../core/types.ts";
import { Select } from "../ui/index.ts";

const RULES = { mean: "Mean (Newton)", gradient: "Gradient step", stochastic: "Stochastic step" };

export const ruleOf = (state: State) => state.settings.update_rule as keyof typeof RULES;

export function RuleSettings({ session }: { session: Session }) {
  const state = session.state.value!;
  return (
    <Select
      label="Update"
      options={RULES}
      value={ruleOf(state)}
      onChange={(update_rule) => session.configure({ update_rule })}
    />
  );
}
