import { signal } from "@preact/signals";
import { type ComponentChildren, Fragment } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./controls.tsx";

interface Props {
  title: string;
  onClose(): void;
  /** About 30, 48 and 72 rem wide; "full" fills the window. */
  size?: "small" | "medium" | "large" | "full";
  /** Buttons along the bottom. */
  footer?: ComponentChildren;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is mounted. */
export function Dialog({ title, onClose, size = "small", footer, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = element.current!;
    dialog.showModal();
    // The browser's Back leaves the page that the dialog would act on.
    const close = () => dialog.close();
    addEventListener("popstate", close);
    return () => {
      removeEventListener("popstate", close);
      close();
    };
  }, []);
  return (
    <dialog ref={element} class={`dialog ${size}`} aria-labelledby={id} onClose={onClose}>
      <header role="none">
        <h2 id={id}>{title}</h2>
        <Button icon="close" label="Close" onClick={onClose} />
      </header>
      <div class="dialog-body">{children}</div>
      {footer && <footer role="none">{footer}</footer>}
    </dialog>
  );
}

const opened = signal<{ key: number; content: ComponentChildren }[]>([]);
let keys = 0;

/** Shows a dialog from anywhere: `openDialog((close) => <Dialog title="…" onClose={close}>…</Dialog>)`. */
export function openDialog(render: (close: () => void) => ComponentChildren): void {
  const key = keys++;
  const close = () => opened.value = opened.value.filter((dialog) => dialog.key !== key);
  opened.value = [...opened.value, { key, content: render(close) }];
}

export const Dialogs = () => (
  <>{opened.value.map(({ key, content }) => <Fragment key={key}>{content}</Fragment>)}</>
);
