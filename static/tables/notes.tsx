import type { Note } from "../core/types.ts";
import { Icon } from "../ui/index.ts";
import { DOMINANT } from "./dataset.ts";

const doubtful = (note: Note) => /^(ambiguous|stray|encoding|outside)/.test(note.code);

/** What the reader did with a file. The notes that call for a decision come first. */
export function Notes({ notes }: { notes: Note[] }) {
  const shown = notes.filter((note) => note.code !== DOMINANT).sort((a, b) => +doubtful(b) - +doubtful(a));
  return (
    <ul class="table-notes">
      {shown.map((note) => (
        <li key={note.message} class={doubtful(note) ? "doubt" : ""}>
          <Icon name={doubtful(note) ? "warning" : "info"} />
          {note.message}
        </li>
      ))}
    </ul>
  );
}
