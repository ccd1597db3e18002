/** What a regression fits, and to which data. */

import { api } from "../core/api.ts";
import type { Schema } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { Button, Segmented, Select, Switch, useLoaded } from "../ui/index.ts";
import { takesClicks } from "./data-plot.ts";
import { asRegression, ruleOf } from "./types.ts";

const LOSSES = { squares: "Least squares", logistic: "Logistic" };

function Columns({ session }: { session: Session }) {
  const { dataset, columns } = session.state.value!;
  const table =
    useLoaded((signal) => api.get<Schema["Dataset"]>(`/datasets/${dataset}`, {}, signal), [dataset]).value;
  const numeric = table?.columns.filter(({ kind }) => kind === "number").map(({ name }) => name) ?? columns;
  const options = Object.fromEntries(numeric.map((name) => [name, name]));
  function choose(axis: number, name: string) {
    const swapped = name === columns[1 - axis];
    return session.configure({ columns: swapped ? columns.toReversed() : columns.with(axis, name) });
  }
  return columns.map((name, axis) => (
    <Select
      key={axis}
      label={`Column ${"xy"[axis]}`}
      options={options}
      value={name}
      onChange={(to) => choose(axis, to)}
    />
  ));
}

export function DataSettings({ session }: { session: Session }) {
  const state = asRegression(session.state.value!);
  if (!state) return null;
  const { loss, standardize } = state.settings;
  // The run starts again from the same line, so that the two valleys can be compared.
  const restandardise = (standardize: boolean) =>
    state.start_position
      ? session.write("init", { position: state.start_position, settings: { standardize } })
      : session.configure({ standardize });
  const clear = () =>
    session.create({ method: "regression", ...ruleOf(state), loss, standardize, points: [] }, false);
  return (
    <div class="stack descent-data">
      <div class="row">
        <Segmented
          label="Loss"
          options={LOSSES}
          value={loss}
          onChange={(loss) => session.configure({ loss })}
        />
        <Button icon="trash" label="Remove all the points" data-testid="clear" onClick={clear} />
      </div>
      {!takesClicks(state) && <Columns session={session} />}
      <Switch label="Standardise x" value={standardize} onChange={restandardise} />
    </div>
  );
}
