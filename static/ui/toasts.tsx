import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ApiError, PATIENCE_MS, reachable, refused, wasAborted } from "../core/api.ts";
import { Button } from "./controls.tsx";
import { Icon } from "./icon.tsx";

interface Toast {
  message: string;
  error?: boolean;
  action?: { label: string; run(): unknown };
}

const shown = signal<Toast[]>([]);

const dismiss = (gone: Toast) => shown.value = shown.value.filter((other) => other !== gone);

export function toast(message: string, options: Omit<Toast, "message"> = {}): void {
  const added = { message, ...options };
  shown.value = [...shown.value.filter((other) => other.message !== message).slice(-2), added];
  setTimeout(() => dismiss(added), options.error || options.action ? 10_000 : 4000);
}

/** Tells the user of a failure. A cancelled request is none, and a lost server has its own banner. */
export function report(error: unknown, retry?: () => unknown): void {
  if (wasAborted(error)) return;
  const options = {
    error: true,
    action: retry && !refused(error) ? { label: "Try again", run: retry } : undefined,
  };
  if (error instanceof ApiError && error.status === 0) {
    setTimeout(
      () => reachable.value && toast("The connection dropped. Try that again.", options),
      PATIENCE_MS,
    );
    return;
  }
  if (!(error instanceof ApiError)) console.error(error);
  toast(error instanceof Error ? error.message : `${error}`, options);
}

export function Toasts() {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // Showing it again lifts it over any dialog that has opened since.
    element.current!.togglePopover(false);
    element.current!.togglePopover(true);
  }, [shown.value]);
  return (
    <div ref={element} class="toasts" popover="manual">
      {shown.value.map((entry) => (
        <div key={entry.message} class={`toast ${entry.error ? "error" : ""}`} role="alert">
          <Icon name={entry.error ? "warning" : "check"} />
          <p>{entry.message}</p>
          {entry.action && (
            <Button
              onClick={() => {
                dismiss(entry);
                entry.action!.run();
              }}
            >
              {entry.action.label}
            </Button>
          )}
          <Button
            icon="close"
            label="Dismiss"
            onClick={() =>
              dismiss(entry)}
          />
        </div>
      ))}
    </div>
  );
}
