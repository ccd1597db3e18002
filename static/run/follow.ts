import { effect, signal } from "@preact/signals";
import { api, apiUrl, checkHealth, isGone, reachable, sleep } from "../core/api.ts";
import { embedded } from "../core/router.ts";
import type { State } from "../core/types.ts";

const POLL_MS = 700;

const visible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => visible.value = !document.hidden);

interface Listener {
  changed(revision: number): void;
  deleted(): void;
}

/**
 * Listens to a run until the returned function is called. A browser allows one server only six connections,
 * so a hidden tab gives its own back, and an embed, which may be one of many, never holds one.
 */
export function follow(id: string, listener: Listener): () => void {
  return effect(() => {
    if (visible.value && reachable.value) return (embedded ? poll : stream)(id, listener);
  });
}

function stream(id: string, listener: Listener): () => void {
  const events = new EventSource(apiUrl(`/runs/${id}/events`));
  events.addEventListener("revision", (event) => listener.changed(JSON.parse(event.data).revision));
  events.addEventListener("deleted", () => {
    events.close();
    listener.deleted();
  });
  events.onerror = checkHealth;
  return () => events.close();
}

function poll(id: string, listener: Listener): () => void {
  let [wanted, told] = [true, -1];
  async function ask(): Promise<void> {
    const { revision, frozen } = await api.get<State>(`/runs/${id}`);
    if (revision !== told) listener.changed(told = revision);
    if (frozen) wanted = false;
  }
  (async () => {
    for (await sleep(POLL_MS); wanted; await sleep(POLL_MS)) {
      await ask().catch((error) => {
        if (!isGone(error)) return;
        wanted = false;
        listener.deleted();
      });
    }
  })();
  return () => wanted = false;
}
