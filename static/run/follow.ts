import { effect, signal } from "@preact/signals";
import { apiUrl, checkHealth, reachable } from "../core/api.ts";

const visible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => visible.value = !document.hidden);

interface Listener {
  changed(revision: number): void;
  deleted(): void;
}

/** Listens to a run until the returned function is called. */
export function follow(id: string, listener: Listener): () => void {
  return effect(() => {
    // A browser allows one server only six connections, so hidden tabs give theirs back.
    if (!visible.value || !reachable.value) return;
    const events = new EventSource(apiUrl(`/runs/${id}/events`));
    events.addEventListener("revision", (event) => listener.changed(JSON.parse(event.data).revision));
    events.addEventListener("deleted", () => {
      events.close();
      listener.deleted();
    });
    events.onerror = checkHealth;
    return () => events.close();
  });
}
