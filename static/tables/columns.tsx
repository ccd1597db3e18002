/** Changing a run's columns, and whether they are standardised. */

import { useState } from "preact/hooks";
import { plural } from "../core/format.ts";
import type { Session } from "../run/session.ts";
import { Button, Dialog, openDialog, Switch } from "../ui/index.ts";
import { type Dataset, useDataset } from "./dataset.ts";
import { Notes } from "./notes.tsx";
import { ColumnPicker } from "./picker.tsx";

/** Clicked points and the drawn examples have nothing to choose between. */
const isPlain = ({ columns }: Dataset) => columns.every(({ name }) => name === "x" || name === "y");

function Standardise({ session }: { session: Session }) {
  const onChange = (standardize: boolean) => session.configure({ standardize });
  return <Switch label="Standardise" value={session.state.value!.settings.standardize} onChange={onChange} />;
}

export function ColumnSettings({ session }: { session: Session }) {
  const state = session.state.value!;
  const dataset = useDataset(state);
  if (!dataset || isPlain(dataset)) return null;
  const choose = () =>
    openDialog((close) => <ColumnsDialog session={session} dataset={dataset} onClose={close} />);
  return (
    <div class="column-settings">
      <Button label="Choose the columns to cluster" onClick={choose}>
        {plural(state.columns.length, "column")}
      </Button>
      <Standardise session={session} />
    </div>
  );
}

export function AdvancedSettings({ session }: { session: Session }) {
  const dataset = useDataset(session.state.value);
  return dataset && isPlain(dataset) ? <Standardise session={session} /> : null;
}

function ColumnsDialog(
  { session, dataset, onClose }: { session: Session; dataset: Dataset; onClose(): void },
) {
  const [columns, setColumns] = useState(session.state.peek()!.columns);
  const apply = async () => await session.configure({ columns }) && onClose();
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" disabled={!columns.length || session.busy.value} onClick={apply}>Apply</Button>
    </>
  );
  return (
    <Dialog title="Columns" onClose={onClose} footer={footer}>
      <ColumnPicker columns={dataset.columns} chosen={columns} onChange={setColumns} />
      <Notes notes={dataset.notes} />
    </Dialog>
  );
}
