import { useState } from "preact/hooks";
import type { Note } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { Button, Icon } from "../ui/index.ts";
import { cures, notesToldElsewhere } from "./slots.ts";

/** The notes of the step on show, each with its cure. It goes in the read-out, or inside a `Plot` that takes no clicks. */
export function Notes({ session }: { session: Session }) {
  const [dismissed, setDismissed] = useState<string[]>([]);
  const frame = session.frame.value;
  if (!frame) return null;
  const keyOf = (note: Note) => `${frame.state.id} ${note.message}`;
  const told = notesToldElsewhere.items;
  const unread = frame.state.notes.filter((note) =>
    !told.includes(note.code) && !dismissed.includes(keyOf(note))
  );
  const notes = unread.map((note) => ({
    note,
    cure: [frame.method.cure, ...cures.items].map((cure) => cure?.(note, session)).find(Boolean),
  }));
  const { note, cure } = notes.find(({ cure }) => cure) ?? notes[0] ?? {};
  return (
    <div class="notes" role="status">
      {note && (
        <div class="note">
          <Icon name="info" />
          <p>{note.message} {cure && <Button onClick={cure.run}>{cure.label}</Button>}</p>
          <Button
            icon={notes.length > 1 ? "right" : "close"}
            label={notes.length > 1 ? `Next of ${notes.length} notes` : "Dismiss"}
            onClick={() => setDismissed([...dismissed, keyOf(note)])}
          />
        </div>
      )}
    </div>
  );
}
