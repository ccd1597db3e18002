/** The three ways in: drop, pick and paste. */

import { useEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../run/session.ts";
import { Button, Dialog, Icon, lazy, openDialog } from "../ui/index.ts";
import { fileOpeners } from "./slots.ts";

const ImportDialog = lazy(async () => (await import("./import.tsx")).ImportDialog);
const EXAMPLE = "height,weight\n172,68\n158,54";
const FORMATS = "CSV, text, a workbook, JSON, parquet or npy";

export function openImport(file: File, session: Session | null): void {
  const opener = fileOpeners.items.find(({ extension }) => file.name.endsWith(extension));
  if (opener) opener.open(file);
  else openDialog((close) => <ImportDialog file={file} session={session} onClose={close} />);
}

const pasted = (text: string) => new File([text], "Pasted table");

/** Spreadsheets put a picture on the clipboard beside the text, so the text comes first. */
function onClipboard({ clipboardData }: ClipboardEvent): File | undefined {
  const text = clipboardData?.getData("text/plain") ?? "";
  return /\d/.test(text) && text.trim().includes("\n") ? pasted(text) : clipboardData?.files[0];
}

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

/** Takes a file that is dropped, or cells that are pasted, anywhere on the page. */
export function Intake({ session }: { session: Session | null }) {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const isFree = () => !document.querySelector("dialog[open]");
    addEventListener("dragover", (event) => {
      if (!hasFiles(event)) return;
      // Otherwise the browser would leave the page to show the file.
      event.preventDefault();
      setDragging(isFree());
    }, options);
    addEventListener("dragleave", (event) => event.relatedTarget || setDragging(false), options);
    addEventListener("drop", (event) => {
      setDragging(false);
      if (!hasFiles(event) || event.defaultPrevented) return;
      event.preventDefault();
      const [file] = event.dataTransfer!.files;
      if (file && isFree()) openImport(file, session);
    }, options);
    document.addEventListener("paste", (event) => {
      const file = onClipboard(event);
      const typing = (event.target as Element).closest?.("textarea, input[type=text], input:not([type])");
      if (file && isFree() && !typing) openImport(file, session);
    }, options);
    return () => listening.abort();
  }, [session]);

  if (!dragging) return null;
  return (
    <div class="drop-veil">
      <Invitation />
    </div>
  );
}

function Invitation({ what = "a table or a picture" }: { what?: string }) {
  return (
    <>
      <Icon name="upload" />
      <strong>Drop {what} here</strong>
      <span>{FORMATS}</span>
    </>
  );
}

export function FileChooser({ what, onFile }: { what?: string; onFile(file: File): void }) {
  const picker = useRef<HTMLInputElement>(null);
  function take(files: FileList | null | undefined, event: Event) {
    event.preventDefault();
    if (files?.length) onFile(files[0]);
    // The same file can then be chosen again.
    picker.current!.value = "";
  }
  return (
    <div class="drop-zone" onDrop={(event) => take(event.dataTransfer?.files, event)}>
      <Invitation what={what} />
      <Button onClick={() => picker.current!.click()}>Choose a file…</Button>
      <input ref={picker} type="file" hidden onChange={(event) => take(event.currentTarget.files, event)} />
    </div>
  );
}

export function OwnTable({ session }: { session: Session }) {
  return (
    <Button
      icon="upload"
      onClick={() => openDialog((close) => <SourceDialog session={session} onClose={close} />)}
    >
      Your table
    </Button>
  );
}

function SourceDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const [text, setText] = useState("");
  function take(file: File | undefined, event?: Event) {
    if (!file) return;
    event?.preventDefault();
    onClose();
    openImport(file, session);
  }
  const footer = (
    <Button kind="primary" disabled={!text.trim()} onClick={() => take(pasted(text))}>Read these rows</Button>
  );
  return (
    <Dialog title="Your own table" onClose={onClose} footer={footer}>
      <div
        class="table-source"
        onDrop={(event) => event.defaultPrevented || take(event.dataTransfer?.files[0], event)}
        onPaste={(event) => take(onClipboard(event), event)}
      >
        <FileChooser onFile={take} />
        <label>
          Or paste cells from a spreadsheet
          <textarea
            rows={4}
            spellcheck={false}
            placeholder={EXAMPLE}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
      </div>
    </Dialog>
  );
}
