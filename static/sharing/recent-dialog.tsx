import { useRef, useState } from "preact/hooks";
import { api, isGone } from "../core/api.ts";
import { navigate } from "../core/router.ts";
import type { State } from "../core/types.ts";
import { pageSession } from "../run/page-session.ts";
import { forgetRun } from "../shell/header.tsx";
import { Button, Dialog, report, Tabs, toast } from "../ui/index.ts";
import { EXTENSION, openSaved } from "./files.ts";
import { type Entry, links, MOST_UNNAMED, recentRuns } from "./kept.ts";
import { Confirm, LinkRow, Summary, Thumbnail, titleOf, useRefocus } from "./rows.tsx";

const LONGEST_NAME = 200;

/** Does something to a run. One that the server no longer has leaves the list. */
async function attempt(entry: Entry, action: (path: string) => Promise<void>): Promise<void> {
  try {
    await action(`/runs/${entry.id}`);
  } catch (error) {
    if (!isGone(error)) return report(error);
    recentRuns.remove(entry.id);
    toast(`“${titleOf(entry)}” is no longer on the server, so it has left this list.`);
  }
}

function Rename({ entry, onDone }: { entry: Entry; onDone(): void }) {
  const input = useRef<HTMLInputElement>(null);
  function submit(event: Event) {
    event.preventDefault();
    attempt(entry, async (path) => {
      const { name } = await api.patch<State>(path, { name: input.current!.value.trim() || null });
      recentRuns.put({ ...entry, name });
      onDone();
    });
  }
  return (
    <form class="kept-rename" onSubmit={submit}>
      <Thumbnail entry={entry} />
      <input
        ref={input}
        aria-label="Name"
        placeholder={entry.title}
        maxLength={LONGEST_NAME}
        defaultValue={entry.name ?? ""}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.preventDefault();
          onDone();
        }}
      />
      <Button type="submit" icon="check" label="Save the name" />
      <Button icon="close" label="Keep the old name" onClick={onDone} />
    </form>
  );
}

function RunRow({ entry, onOpened }: { entry: Entry; onOpened(): void }) {
  const [mode, setMode] = useState<"listed" | "renaming" | "deleting">("listed");
  const current = pageSession.value?.id.value === entry.id;
  const done = () => setMode("listed");

  const open = () =>
    attempt(entry, async (path) => {
      await api.get(path);
      if (!current) navigate(path);
      onOpened();
    });

  const remove = () =>
    attempt(entry, async (path) => {
      if (current) navigate("/");
      forgetRun(entry.id);
      await api.delete(path);
      recentRuns.remove(entry.id);
    });

  return (
    <li ref={useRefocus(mode)}>
      {mode === "renaming" && <Rename entry={entry} onDone={done} />}
      {mode === "deleting" && (
        <Confirm action="Delete" onConfirm={remove} onCancel={done}>
          Delete <b>{titleOf(entry)}</b> from the server for good? Links to snapshots of it go on working.
        </Confirm>
      )}
      {mode === "listed" && (
        <>
          <button type="button" class="kept-main" aria-current={current} onClick={open}>
            <Summary entry={entry} />
          </button>
          <Button icon="edit" label={`Rename ${titleOf(entry)}`} onClick={() => setMode("renaming")} />
          <Button icon="trash" label={`Delete ${titleOf(entry)}`} onClick={() => setMode("deleting")} />
        </>
      )}
    </li>
  );
}

function OpenFile({ onOpened }: { onOpened(): void }) {
  const input = useRef<HTMLInputElement>(null);
  const [busy, setBusy] = useState(false);
  async function open() {
    const [file] = input.current!.files!;
    input.current!.value = "";
    setBusy(true);
    if (await openSaved(file)) onOpened();
    setBusy(false);
  }
  return (
    <>
      <input ref={input} type="file" accept={EXTENSION} hidden onChange={open} />
      <Button icon="upload" disabled={busy} onClick={() => input.current!.click()}>
        {busy ? "Opening…" : "Open a saved run"}
      </Button>
    </>
  );
}

export function RecentDialog({ onClose }: { onClose(): void }) {
  const [tab, setTab] = useState("Runs");
  const rows = tab === "Runs"
    ? recentRuns.entries.value.map((entry) => <RunRow key={entry.id} entry={entry} onOpened={onClose} />)
    : links.entries.value.map((link) => <LinkRow key={link.id} link={link} />);
  const [nothing, scope] = tab === "Runs"
    ? ["A run appears here once you play it or change it.", `every named run and ${MOST_UNNAMED} others`]
    : ["The links that you share appear here, to copy again or revoke.", "your links and their keys"];
  return (
    <Dialog
      title="Recent"
      onClose={onClose}
      footer={
        <>
          <small class="footnote">This browser keeps {scope}.</small>
          <OpenFile onOpened={onClose} />
        </>
      }
    >
      <div class="recent">
        <Tabs label="Recent" titles={["Runs", "Shared links"]} value={tab} onChange={setTab}>
          {rows.length ? <ul class="kept">{rows}</ul> : <p class="empty">{nothing}</p>}
        </Tabs>
      </div>
    </Dialog>
  );
}
