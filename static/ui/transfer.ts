/** Handing things over to the user. */

import { toast } from "./toasts.tsx";

/** Saves a blob, or a URL of this server. Without `name`, the server names the file. */
export function download(source: Blob | string, name = ""): void {
  const href = typeof source === "string" ? source : URL.createObjectURL(source);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  if (source instanceof Blob) setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copy(text: string, confirmation = "Copied."): Promise<void> {
  try {
    // A page served over plain HTTP has no `navigator.clipboard`.
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else copyBySelecting(text);
    toast(confirmation);
  } catch {
    toast("The browser did not allow copying. Select the text and copy it by hand.", { error: true });
  }
}

function copyBySelecting(text: string): void {
  const focused = document.activeElement as HTMLElement | null;
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  field.className = "visually-hidden";
  // Nothing outside a modal dialog can be selected.
  ([...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body).append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  focused?.focus();
  if (!copied) throw new Error("Not copied");
}
