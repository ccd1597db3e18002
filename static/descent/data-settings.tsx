/** What a regression fits, and to which data. */

import { isDrawing } from "../clustering/editor.ts";
import { api } from "../core/api.ts";
import type { Schema } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { asOptions, Button, Segmented, Select, Switch, useLoaded } from "../ui/index.ts";
import { asRegression, ruleOf } from "./types.ts";

const LOSSES = { squares: "Least squares", logistic: "Logistic" };

function Columns({ session }: { session: Session }) {
  const { dataset, columns } = session.state.value!;
  const table =
    useLoaded((signal) => api.get<Schema["Dataset"]>(`/datasets/${dataset}`, {}, signal), [dataset]).value;
  const numeric = table?.columns.filter(({ kind }) => kind === "number").map(({ name }) => name) ?? columns;
  function choose(axis: number, name: string) {
    const swapped = name === columns[1 - axis];
    return session.configure({ columns: swapped ? columns.toReversed() : columns.with(axis, name) });
  }
  return columns.map((name, axis) => (
    <Select
      key={axis}
      label={`Column ${"xy"[axis]}`}
      options={asOptions(numeric)}
      value={name}
      onChange={(to) => choose(axis, to)}
    />
  ));
}

/** The run starts again from the same line, so that the two valleys can be compared. */
export function Standardise({ session }: { session: Session }) {
  const { settings, start_position: position } = asRegression(session.state.value!) ?? {};
  const change = (standardize: boolean) =>
    position
      ? session.write("init", { position, settings: { standardize } })
      : session.configure({ standardize });
  return settings ? <Switch label="Standardise x" value={settings.standardize} onChange={change} /> : null;
}

export function DataSettings({ session }: { session: Session }) {
  const state = asRegression(session.state.value!);
  if (!state) return null;
  const { loss, standardize } = state.settings;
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
      {!isDrawing(state) && <Columns session={session} />}
    </div>
  );
}
