/** What this browser remembers. The server lists neither runs nor links, so these are the only lists. */

import { signal } from "@preact/signals";
import { root } from "../core/api.ts";
import { storage } from "../core/storage.ts";

export interface Entry {
  id: string;
  name: string | null;
  /** The built-in data set that it began with. */
  example?: string;
  /** What to call it while it has no name. */
  title: string;
  detail: string;
  /** A data URL. */
  thumbnail?: string;
  time: number;
}

export interface Link extends Entry {
  url: string;
  /** Revokes the link. */
  key: string;
  columns: string[];
  /** The run that it was made from. */
  run: string;
}

/** A list in the browser's storage, newest first, which all tabs share. */
class Kept<T extends Entry> {
  readonly entries = signal<T[]>([]);
  readonly #key: string;

  constructor(name: string, readonly trim = (entries: T[]) => entries) {
    this.#key = `descent-lab${root}:${name}`;
    this.#read();
    addEventListener("storage", ({ key }) => key === this.#key && this.#read());
  }

  find(id: string): T | undefined {
    return this.entries.peek().find((entry) => entry.id === id);
  }

  /** Returns false if the browser would not store it, so that it lasts only as long as this page. */
  put(entry: T): boolean {
    const others = this.entries.peek().filter(({ id }) => id !== entry.id);
    return this.#write(this.trim([entry, ...others].sort((a, b) => b.time - a.time)));
  }

  remove(id: string): void {
    this.#write(this.entries.peek().filter((entry) => entry.id !== id));
  }

  #read(): void {
    try {
      this.entries.value = JSON.parse(storage?.getItem(this.#key) ?? "[]").filter((entry: T) => entry.id);
    } catch {
      this.entries.value = [];
    }
  }

  #write(entries: T[]): boolean {
    this.entries.value = entries;
    try {
      storage?.setItem(this.#key, JSON.stringify(entries));
      return storage !== null;
    } catch {
      return false;
    }
  }
}

export const MOST_UNNAMED = 40;

/** A run that has a name stays listed until it is deleted. */
export const recentRuns = new Kept<Entry>("runs", (entries) => {
  let unnamed = 0;
  return entries.filter(({ name }) => name || ++unnamed <= MOST_UNNAMED);
});

export const links = new Kept<Link>("links");
