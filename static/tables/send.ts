import { ApiError, apiUrl, checkHealth } from "../core/api.ts";
import type { Preview, ReadOptions } from "./dataset.ts";

const MAX_MEGABYTES = 512;

export interface Sending {
  /** Whether the server keeps the table, or only says how it reads. */
  store: boolean;
  signal: AbortSignal;
  /** Called with the share that has been sent. */
  onProgress(done: number): void;
}

/** Only XMLHttpRequest reports the progress of an upload. */
export function sendFile(file: File, options: ReadOptions, sending: Sending): Promise<Preview> {
  return new Promise((resolve, reject) => {
    // A server that refuses in mid-upload looks like a lost connection.
    if (file.size > MAX_MEGABYTES * 2 ** 20) {
      throw new ApiError(`The file is larger than ${MAX_MEGABYTES} MB; keep fewer rows or columns.`, 413);
    }
    const form = new FormData();
    for (const [name, value] of Object.entries(options)) form.set(name, `${value}`);
    form.set("file", file);
    const request = new XMLHttpRequest();
    request.open("POST", apiUrl(sending.store ? "/datasets/upload" : "/datasets/preview"));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => sending.onProgress(loaded / total);
    request.onload = () => {
      const { status, response } = request;
      if (status < 400) resolve(response);
      else reject(new ApiError(response?.detail ?? `The server answered ${status}.`, status));
    };
    request.onerror = () => {
      checkHealth();
      reject(new ApiError("The file could not be sent. Check that the server is running, and try again.", 0));
    };
    request.onabort = () => reject(new DOMException("Cancelled", "AbortError"));
    sending.signal.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}
