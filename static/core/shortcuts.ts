import { signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export interface Shortcut {
  /** As `KeyboardEvent.key` names it, with "Space", and "Ctrl+" or "Shift+" in front where needed. */
  key: string;
  /** For the help. Shortcuts with the same label share a line. */
  label: string;
  run(): unknown;
}

interface Binding {
  shortcuts: Shortcut[];
  owner?: RefObject<Element | null>;
}

const bindings = signal<RefObject<Binding>[]>([]);

export const activeShortcuts = () => bindings.value.flatMap((binding) => binding.current.shortcuts);

/** Binds keys while mounted; the latest mounted wins. In a dialog, only keys with an `owner` in it work. */
export function useShortcuts(shortcuts: Shortcut[], owner?: RefObject<Element | null>): void {
  const binding = useRef<Binding>({ shortcuts, owner });
  binding.current = { shortcuts, owner };
  useLayoutEffect(() => {
    bindings.value = [...bindings.value, binding];
    return () => bindings.value = bindings.value.filter((other) => other !== binding);
  }, []);
}

function nameOf(event: KeyboardEvent): string {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const ctrl = event.ctrlKey || event.metaKey;
  // Alone, Shift is part of typing a sign such as "?".
  const shift = event.shiftKey && (ctrl || event.key.length > 1) ? "Shift+" : "";
  return `${ctrl ? "Ctrl+" : ""}${shift}${key}`;
}

/** A control that was clicked keeps the focus, but its user does not expect Space to press it again. */
let focusedByPointer = false;
addEventListener("pointerdown", () => focusedByPointer = true, { capture: true });

function belongsToControl(target: Element, key: string): boolean {
  if (
    key === "Space" && focusedByPointer &&
    target.matches("button, summary, select, [type=checkbox], [type=radio]")
  ) return false;
  if (target.matches("textarea, select, input:not([type=range], [type=checkbox], [type=radio])")) return true;
  if (key === "Space") return target.matches("button, summary, input:not([type=range])");
  return /^(Arrow|Home|End)/.test(key) && target.matches("[type=range], [type=radio], [role=tab]");
}

addEventListener("keydown", (event) => {
  const key = nameOf(event);
  if (event.key === "Tab") focusedByPointer = false;
  if (event.defaultPrevented || event.altKey || belongsToControl(event.target as Element, key)) return;
  const dialog = [...document.querySelectorAll("dialog:modal")].at(-1);
  const shortcut = bindings.value
    .filter(({ current }) => !dialog || dialog.contains(current.owner?.current ?? null))
    .flatMap(({ current }) => current.shortcuts)
    .findLast((candidate) => candidate.key === key);
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run();
});
