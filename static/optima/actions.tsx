import type { ComponentType } from "preact";
import { useShortcuts } from "../core/shortcuts.ts";
import type { Session } from "../run/session.ts";
import { Button, lazy, Menu, MenuHeading, MenuItem, openDialog } from "../ui/index.ts";
import { escape, searchOf, solveAndTell } from "./solving.ts";
import { TaskProgress } from "./task.tsx";

export interface DialogProps {
  session: Session;
  close(): void;
}

const Gallery = lazy(async () => (await import("./gallery.tsx")).Gallery);
const Compare = lazy(async () => (await import("./compare.tsx")).Compare);
const Seeding = lazy(async () => (await import("./seeding.tsx")).Seeding);

export function Actions({ session }: { session: Session }) {
  const { state, method } = session.frame.value!;
  const blocked = !!session.obstacle.value || !!searchOf(session).progress.value;
  const canEscape = !blocked && !!method.escapes && state.status === "converged";
  useShortcuts([
    { key: "G", label: "Solve", run: () => blocked || solveAndTell(session, "default") },
    { key: "J", label: "Escape a local optimum", run: () => canEscape && escape(session) },
  ]);
  function show(View: ComponentType<DialogProps>) {
    session.player.pause();
    openDialog((close) => <View session={session} close={close} />);
  }
  return (
    <>
      {method.escapes && (
        <Button
          icon="jump"
          label="Once converged: move the least useful centroid to where it helps most (J)"
          disabled={!canEscape}
          onClick={() => escape(session)}
        >
          Escape
        </Button>
      )}
      <Button
        icon="bolt"
        label="Search past local optima for the lowest J (G)"
        disabled={blocked}
        onClick={() => solveAndTell(session, "default")}
      >
        Solve
      </Button>
      <Menu icon="more" label="More on starts and local optima" disabled={blocked}>
        <MenuHeading>See why the start matters</MenuHeading>
        <MenuItem icon="grid" onClick={() => show(Gallery)}>Try many starts…</MenuItem>
        <MenuItem icon="columns" onClick={() => show(Compare)}>Compare side by side…</MenuItem>
        <MenuItem icon="target" onClick={() => show(Seeding)}>Watch k-means++ pick…</MenuItem>
        <MenuHeading>Get the best</MenuHeading>
        <MenuItem icon="bolt" hint="takes longer" onClick={() => solveAndTell(session, "thorough")}>
          Solve thoroughly
        </MenuItem>
      </Menu>
    </>
  );
}

export const Working = ({ session }: { session: Session }) => <TaskProgress task={searchOf(session)} />;
