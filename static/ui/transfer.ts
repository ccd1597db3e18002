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
    await navigator.clipboard.writeText(text);
    toast(confirmation);
  } catch {
    toast("The browser did not allow copying. Select the text and copy it by hand.", { error: true });
  }
}
