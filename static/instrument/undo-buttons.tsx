import { useShortcuts } from "../core/shortcuts.ts";
import type { Session } from "../run/session.ts";
import { Button } from "../ui/index.ts";

export function UndoButtons({ session }: { session: Session }) {
  const [undo, redo] = [() => session.undo(), () => session.redo()];
  useShortcuts([
    { key: "Ctrl+Z", label: "Undo", run: undo },
    { key: "Ctrl+Shift+Z", label: "Redo", run: redo },
    { key: "Ctrl+Y", label: "Redo", run: redo },
  ]);
  return (
    <>
      <Button repeats icon="undo" label="Undo (Ctrl+Z)" disabled={!session.canUndo.value} onClick={undo} />
      <Button
        repeats
        icon="redo"
        label="Redo (Ctrl+Shift+Z)"
        disabled={!session.canRedo.value}
        onClick={redo}
      />
    </>
  );
}
