import { useId } from "preact/hooks";
import type { Schema } from "../core/types.ts";
import { ClusterBadge } from "../ui/index.ts";
import { type Draft, type Table, withCells } from "./turn.ts";

interface Props {
  table: Table;
  draft: Draft;
  mistakes: Schema["Mistake"][];
  onChange(draft: Draft): void;
}

export const capitalised = (text: string) => text[0].toUpperCase() + text.slice(1);

/** One field of the answer: a choice of cluster, or some numbers, on each line. */
export function AnswerTable({ table: { field, title, lines, columns }, draft, mistakes, onChange }: Props) {
  const group = useId();
  const isWrong = (index: number, column: number | null) =>
    mistakes.some((each) => each.field === field && each.index === index && each.column === column);

  function cell({ index, subject }: Table["lines"][number], name: string, column: number) {
    const cells = draft[field]?.[index] ?? [];
    const set = (cells: string[]) => onChange(withCells(draft, field, index, cells));
    if (field !== "labels") {
      return (
        <input
          aria-label={`${name} of ${subject}`}
          aria-invalid={isWrong(index, column)}
          autocomplete="off"
          maxLength={40}
          value={cells[column] ?? ""}
          onInput={(event) => set(Object.assign([...cells], { [column]: event.currentTarget.value }))}
        />
      );
    }
    return (
      <label class="answer-choice">
        <input
          type="radio"
          name={`${group} ${index}`}
          aria-label={`${subject}: ${name}`}
          checked={cells[0] === `${column}`}
          onChange={() => set([`${column}`])}
        />
        <ClusterBadge index={column} />
      </label>
    );
  }

  return (
    <table class={`table answer-table ${field}`}>
      {field !== "labels" && (
        <thead>
          <tr>
            <th>{title}</th>
            {columns.map((name) => <th key={name}>{name}</th>)}
          </tr>
        </thead>
      )}
      <tbody>
        {lines.map((line) => (
          <tr key={line.index} class={isWrong(line.index, null) ? "wrong" : ""}>
            <th scope="row">
              {capitalised(line.subject)} <span class="muted">{line.given}</span>
            </th>
            {columns.map((name, column) => <td key={name}>{cell(line, name, column)}</td>)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
