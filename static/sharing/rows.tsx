/** The rows of the lists of runs and links. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, isGone } from "../core/api.ts";
import { Button, copy, Icon, report, toast } from "../ui/index.ts";
import { type Entry, type Link, links } from "./kept.ts";

export const titleOf = ({ name, title }: Entry) => name || title;

const when = (time: number) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const Thumbnail = ({ entry }: { entry: Entry }) =>
  entry.thumbnail ? <img class="kept-picture" src={entry.thumbnail} alt="" /> : (
    <span class="kept-picture">
      <Icon name="chart" />
    </span>
  );

export function Summary({ entry, detail = entry.detail }: { entry: Entry; detail?: string }) {
  return (
    <>
      <Thumbnail entry={entry} />
      <span class="kept-text">
        <b>{titleOf(entry)}</b>
        <small>{detail}</small>
        <small>{when(entry.time)}</small>
      </span>
    </>
  );
}

/** Moves the focus to a row's first control, or else its dialog's, when the focused one is about to go. */
export function useRefocus(mode: unknown) {
  const row = useRef<HTMLLIElement>(null);
  const shown = useRef(mode);
  useLayoutEffect(() => {
    if (shown.current !== mode) row.current!.querySelector<HTMLElement>("input, button, a")!.focus();
    shown.current = mode;
  }, [mode]);
  useLayoutEffect(() => {
    const element = row.current!;
    return () => {
      if (element.contains(document.activeElement)) {
        element.closest("dialog")?.querySelector("button")?.focus();
      }
    };
  }, []);
  return row;
}

interface ConfirmProps {
  action: string;
  onConfirm(): unknown;
  onCancel(): void;
  children: ComponentChildren;
}

export function Confirm({ action, onConfirm, onCancel, children }: ConfirmProps) {
  return (
    <div class="kept-confirm">
      <p role="alert">{children}</p>
      <Button onClick={onCancel}>Keep</Button>
      <Button kind="danger" onClick={onConfirm}>{action}</Button>
    </div>
  );
}

export async function revoke({ id, key }: Link): Promise<void> {
  try {
    await api.delete(`/shares/${id}`, { key });
  } catch (error) {
    if (!isGone(error)) return report(error);
  }
  links.remove(id);
  toast("The link no longer works.");
}

export function LinkRow({ link }: { link: Link }) {
  const [asking, setAsking] = useState(false);
  return (
    <li ref={useRefocus(asking)} class="kept-link">
      {asking
        ? (
          <Confirm action="Revoke" onConfirm={() => revoke(link)} onCancel={() => setAsking(false)}>
            Revoke this link for everyone? Copies that people have changed stay theirs.
          </Confirm>
        )
        : (
          <>
            <a class="kept-main" href={link.url} target="_blank">
              <Summary
                entry={link}
                detail={link.columns.length ? `Holds ${link.columns.join(", ")}` : undefined}
              />
            </a>
            <Button icon="copy" label="Copy this link" onClick={() => copy(link.url, "Link copied.")} />
            <Button icon="trash" label="Revoke this link" onClick={() => setAsking(true)} />
            <small class="kept-address">{link.url}</small>
          </>
        )}
    </li>
  );
}
