import { useEffect } from "preact/hooks";
import type { Feature } from "../core/registry.ts";
import { embedded } from "../core/router.ts";
import type { Session } from "../core/session.ts";
import { Button, Icon, MenuHeading, MenuItem, openDialog, report } from "../ui/index.ts";
import { readLook } from "./look.ts";
import { rememberRuns } from "./remember.ts";

const openRecent = () =>
  import("./recent-dialog.tsx").then(
    ({ RecentDialog }) => openDialog((close) => <RecentDialog onClose={close} />),
    report,
  );

function openShare(session: Session): void {
  session.player.pause();
  import("./share-dialog.tsx").then(
    ({ ShareDialog }) => openDialog((close) => <ShareDialog session={session} onClose={close} />),
    report,
  );
}

const save = (session: Session) =>
  import("./files.ts").then(({ saveRun }) => saveRun(session.head.value!), report);

export const feature: Feature = {
  prepare: readLook,

  Background({ session }) {
    useEffect(() => session ? rememberRuns(session) : undefined, [session]);
    return null;
  },

  HeaderActions: ({ session }) => (
    <>
      <Button kind="quiet" icon="clock" onClick={openRecent}>Recent</Button>
      {session && <Button kind="quiet" icon="link" onClick={() => openShare(session)}>Share</Button>}
    </>
  ),

  ExportItems: ({ session }) => (
    <>
      <MenuHeading>The whole run</MenuHeading>
      <MenuItem icon="file" hint="all columns and steps" onClick={() => save(session)}>
        Save to a file
      </MenuItem>
    </>
  ),

  Overlay: ({ session, quiet }) =>
    session.head.value?.frozen && !embedded && !quiet
      ? (
        <p class="snapshot">
          <Icon name="link" />
          <span>
            <b>Shared snapshot.</b> Change it and you get your own copy.
          </span>
        </p>
      )
      : null,
};
