/** The REST client. Paths are relative to /api, as in `api.get("/runs/abc")`. */

import { signal } from "@preact/signals";
import type { Progress, Schema } from "./types.ts";

/** The path prefix that the app is served under, with no trailing slash. */
export const root = document.documentElement.dataset.root ?? "";

export const reachable = signal(true);
export const health = signal<Schema["Health"] | null>(null);

export const RETRY_MS = 600;

/** An ordinary start loads its solvers in about this time, which is not worth a message. */
export const PATIENCE_MS = 500;

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

/** Whether the server is still compiling or loading this method's solver. */
export const warmingUp = (method: string) => health.value?.ready_methods.includes(method) === false;

/** A refusal in the server's own sentence. `status` is 0 when no answer came. */
export class ApiError extends Error {
  constructor(message: string, readonly status: number, readonly body: Record<string, unknown> = {}) {
    super(message);
  }
}

export const refused = (error: unknown) =>
  error instanceof ApiError && error.status >= 400 && error.status < 500;

export const isGone = (error: unknown) => error instanceof ApiError && error.status === 404;

export const wasAborted = (error: unknown) => error instanceof DOMException && error.name === "AbortError";

export type Query = Record<string, string | number | boolean | null | undefined>;

export interface StreamOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export function apiUrl(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => value == null ? [] : [[name, `${value}`]]);
  return `${root}/api${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** Where answers come from: the server, or on a page without one, a recording. */
export type Source = (url: string, init: RequestInit) => Promise<Response>;

let recording: Source | null = null;

export const replay = (source: Source) => recording = source;

export const replaying = () => recording !== null;

async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await overNetwork((recording ?? fetch)(url, init));
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.detail ?? `The server answered ${response.status}.`, response.status, body);
}

async function overNetwork<T>(pending: Promise<T>): Promise<T> {
  try {
    return await pending;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    checkHealth();
    throw new ApiError("The server cannot be reached.", 0);
  }
}

function withBody(method: string, body: unknown, signal?: AbortSignal, accept = "application/json") {
  const headers = new Headers({ Accept: accept });
  if (body instanceof File) {
    const form = new FormData();
    form.set("file", body);
    return { method, body: form, signal, headers };
  }
  headers.set("Content-Type", "application/json");
  return { method, body: JSON.stringify(body ?? {}), signal, headers };
}

async function json<T>(url: string, init: RequestInit): Promise<T> {
  return await overNetwork((await send(url, init)).json());
}

async function* serverEvents(response: Response): AsyncGenerator<[string, unknown]> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (true) {
    const { value, done } = await overNetwork(reader.read());
    if (done) return;
    const events = (unread + value).split(/\r?\n\r?\n/);
    unread = events.pop()!;
    for (const event of events) {
      const name = /^event: ?(.*)$/m.exec(event);
      const data = /^data: ?(.*)$/m.exec(event);
      if (name && data) yield [name[1], JSON.parse(data[1])];
    }
  }
}

export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal) => json<T>(apiUrl(path, query), { signal }),

  post: <T>(path: string, body?: unknown, signal?: AbortSignal) =>
    json<T>(apiUrl(path), withBody("POST", body, signal)),

  patch: <T>(path: string, body: unknown) => json<T>(apiUrl(path), withBody("PATCH", body)),

  async delete(path: string, query?: Query): Promise<void> {
    await send(apiUrl(path, query), { method: "DELETE" });
  },

  async bytes(path: string, query?: Query, signal?: AbortSignal): Promise<ArrayBuffer> {
    return await overNetwork((await send(apiUrl(path, query), { signal })).arrayBuffer());
  },

  async postForBytes(path: string, body: unknown, query?: Query): Promise<ArrayBuffer> {
    return await overNetwork((await send(apiUrl(path, query), withBody("POST", body))).arrayBuffer());
  },

  /** A POST that reports its progress. Aborting it stops the server's work. */
  async stream<T>(path: string, body: unknown, { signal, onProgress }: StreamOptions = {}): Promise<T> {
    const response = await send(apiUrl(path), withBody("POST", body, signal, "text/event-stream"));
    for await (const [name, data] of serverEvents(response)) {
      if (name === "result") return data as T;
      if (name === "progress") onProgress?.(data as Progress);
      if (name === "error") {
        const { detail, status } = data as { detail: string; status: number };
        throw new ApiError(detail, status, data as ApiError["body"]);
      }
    }
    throw new ApiError("The server stopped before it had an answer. Try again.", 503);
  },
};

let checking = false;

/** Asks after the server, and keeps asking while it is away or still warming up. */
export async function checkHealth(): Promise<void> {
  if (checking) return;
  checking = true;
  while (true) {
    const answer: Schema["Health"] | null = await fetch(apiUrl("/health"))
      .then((response) => response.json())
      .then((body) => body.version ? body : null)
      .catch(() => null);
    reachable.value = answer !== null;
    if (answer) health.value = answer;
    if (answer?.ready) break;
    await sleep(RETRY_MS);
  }
  checking = false;
}
