import { useState } from "preact/hooks";
import { count } from "../core/format.ts";
import { Button } from "../ui/index.ts";
import type { Column } from "./dataset.ts";
import { ColumnName } from "./name.tsx";

const SEARCH_FROM = 12;
const MOST_LISTED = 300;

interface Props {
  columns: Column[];
  chosen: string[];
  onChange(chosen: string[]): void;
}

/** A checklist of the numeric columns. The choice keeps the table's order. */
export function ColumnPicker({ columns, chosen, onChange }: Props) {
  const [search, setSearch] = useState("");
  const numeric = columns.filter((column) => column.numeric);
  const found = numeric.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const ticked = new Set(chosen);

  function tick(changed: Column[], on: boolean) {
    for (const { name } of changed) on ? ticked.add(name) : ticked.delete(name);
    onChange(numeric.map(({ name }) => name).filter((name) => ticked.has(name)));
  }

  return (
    <div class="column-picker" role="group" aria-label="Columns to cluster">
      <header>
        <h3>Columns to cluster</h3>
        <Button kind="quiet" onClick={() => tick(found, true)}>All</Button>
        <Button kind="quiet" onClick={() => tick(found, false)}>None</Button>
      </header>
      {numeric.length > SEARCH_FROM && (
        <input
          type="search"
          aria-label="Find a column"
          placeholder="Find a column"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      <div class="column-list">
        {found.slice(0, MOST_LISTED).map((column) => (
          <label key={column.name} title={column.name}>
            <input
              type="checkbox"
              checked={ticked.has(column.name)}
              onChange={(event) => tick([column], event.currentTarget.checked)}
            />
            <ColumnName name={column.name} />
            {column.reason && <small>{column.reason}</small>}
          </label>
        ))}
        {found.length > MOST_LISTED && (
          <p class="table-hint">Search to find the other {count(found.length - MOST_LISTED)}.</p>
        )}
        {!numeric.length && <p class="table-hint">No column holds numbers. Check how the file was read.</p>}
      </div>
    </div>
  );
}
