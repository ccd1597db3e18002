import { effect, signal, untracked } from "@preact/signals";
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

function onceReachable(run: () => void): void {
  const stop = effect(() => {
    if (!reachable.value) return;
    untracked(run);
    queueMicrotask(() => stop());
  });
}

/**
 * Tells the user of a failure. A cancelled request is none. A lost server has its own banner, and a change
 * that it missed is offered again when it is back.
 */
export function report(error: unknown, retry?: () => unknown): void {
  if (wasAborted(error)) return;
  const options = {
    error: true,
    action: retry && !refused(error) ? { label: "Try again", run: retry } : undefined,
  };
  if (error instanceof ApiError && error.status === 0) {
    const tell = () => toast("The connection dropped. Try that again.", options);
    setTimeout(() => (retry || reachable.value) && onceReachable(tell), PATIENCE_MS);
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
