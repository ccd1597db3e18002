import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, type ButtonProps } from "./controls.tsx";
import { Icon, type IconName } from "./icon.tsx";

const GAP = 6;

/** A button that opens a small panel of `MenuItem`s or other controls. */
export function Menu({ text, children, ...button }: ButtonProps & { text?: string }) {
  const id = useId();
  const panel = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!open) return;
    const { style, previousElementSibling, offsetWidth } = panel.current!;
    const anchor = previousElementSibling!.getBoundingClientRect();
    const below = anchor.top < innerHeight * 0.6;
    style.left = `${Math.max(GAP, Math.min(anchor.right, innerWidth - GAP) - offsetWidth)}px`;
    style.top = below ? `${anchor.bottom + GAP}px` : "auto";
    style.bottom = below ? "auto" : `${innerHeight - anchor.top + GAP}px`;
    style.maxHeight = `${(below ? innerHeight - anchor.bottom : anchor.top) - 2 * GAP}px`;
  }, [open]);

  function onKeyDown(event: KeyboardEvent) {
    const items = [...panel.current!.querySelectorAll<HTMLElement>(".menu-item:not(:disabled)")];
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const index = items.indexOf(event.target as HTMLElement);
    if (!move || index < 0) return;
    event.preventDefault();
    items.at((index + move) % items.length)!.focus();
  }

  return (
    <>
      <Button kind="quiet" {...button} popovertarget={id}>{text}</Button>
      <div
        ref={panel}
        id={id}
        class="menu"
        popover="auto"
        onToggle={(event) => setOpen(event.newState === "open")}
        onKeyDown={onKeyDown}
      >
        {open && children}
      </div>
    </>
  );
}

interface ItemProps {
  icon?: IconName;
  /** A few quiet words at the right. */
  hint?: string;
  disabled?: boolean;
  onClick(): unknown;
  children: ComponentChildren;
}

/** Choosing an item closes its menu and unmounts it, so open dialogs from it with `openDialog`. */
export function MenuItem({ icon, hint, disabled, onClick, children }: ItemProps) {
  return (
    <button
      type="button"
      class="menu-item"
      disabled={disabled}
      onClick={(event) => {
        event.currentTarget.closest<HTMLElement>("[popover]")?.hidePopover();
        onClick();
      }}
    >
      {icon && <Icon name={icon} />}
      <span>{children}</span>
      {hint && <small>{hint}</small>}
    </button>
  );
}

export const MenuHeading = ({ children }: { children: ComponentChildren }) => (
  <p class="menu-heading">{children}</p>
);
