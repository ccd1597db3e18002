import { useEffect } from "preact/hooks";
import { embedded } from "../core/router.ts";
import { overlays } from "../instrument/index.ts";
import type { Feature } from "../run/feature.tsx";
import type { OverlayPart, Part } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import { exportItems, headerItems, queryReaders } from "../shell/slots.ts";
import { fileOpeners } from "../tables/slots.ts";
import { Button, Icon, MenuHeading, MenuItem, openDialog, report } from "../ui/index.ts";
import { EXTENSION, openSaved, saveRun } from "./files.ts";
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

function HeaderItems({ session }: { session: Session | null }) {
  useEffect(() => session ? rememberRuns(session) : undefined, [session]);
  return (
    <>
      <Button kind="quiet" icon="clock" onClick={openRecent}>Recent</Button>
      {session && <Button kind="quiet" icon="link" onClick={() => openShare(session)}>Share</Button>}
    </>
  );
}

const ExportItems: Part = ({ session }) => (
  <>
    <MenuHeading>The whole run</MenuHeading>
    <MenuItem icon="file" hint="all columns and steps" onClick={() => saveRun(session.head.value!)}>
      Save to a file
    </MenuItem>
  </>
);

const NotYoursBanner: OverlayPart = ({ session, quiet }) => {
  const head = session.head.value;
  return head?.editable === false && !embedded && !quiet && (
    <p class="snapshot">
      <Icon name="link" />
      <span>
        <b>{head.frozen ? "Shared snapshot." : "You are following this run."}</b>{" "}
        Change it and you get your own copy.
      </span>
    </p>
  );
};

export const feature: Feature = {
  fills: [
    queryReaders.with(readLook),
    headerItems.with(HeaderItems),
    exportItems.with(ExportItems),
    overlays.with(NotYoursBanner),
    fileOpeners.with({ extension: EXTENSION, open: openSaved }),
  ],
};
