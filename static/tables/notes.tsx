import type { ComponentChildren } from "preact";
import type { Note } from "../core/types.ts";
import { Icon } from "../ui/index.ts";
import { DOMINANT } from "./dataset.ts";

const CONTROLS: Record<string, string> = {
  encoding: "Encoding",
  delimiter: "Delimiter",
  decimal: "Decimal mark",
  header_row: "Header",
  sheet: "Sheet",
};

/** The server names its options in backticks; the page has a control for each. */
export const inPageWords = (message: string) =>
  message.replace(/`(\w+)`/g, (whole, option) => Object.hasOwn(CONTROLS, option) ? CONTROLS[option] : whole);

const doubtful = (note: Note) => /^(ambiguous|stray|encoding|outside|uncomputed)/.test(note.code);

interface Props {
  notes: Note[];
  /** The buttons that settle a note's question. */
  answers?(note: Note): ComponentChildren;
}

/** What the reader did with a file. The notes that call for a decision come first. */
export function Notes({ notes, answers }: Props) {
  const shown = notes.filter((note) => note.code !== DOMINANT).sort((a, b) => +doubtful(b) - +doubtful(a));
  return (
    <ul class="table-notes">
      {shown.map((note) => (
        <li key={note.message} class={doubtful(note) ? "doubt" : ""}>
          <Icon name={doubtful(note) ? "warning" : "info"} />
          <span>{inPageWords(note.message)} {answers?.(note)}</span>
        </li>
      ))}
    </ul>
  );
}
