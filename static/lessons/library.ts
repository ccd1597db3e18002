/** The lessons as the server gives them, and how far this browser's reader has got. */

import { signal } from "@preact/signals";
import { api, reachable } from "../core/api.ts";
import { storage } from "../core/storage.ts";
import type { Schema } from "../core/types.ts";
import { useLoaded } from "../ui/index.ts";

export type Outline = Schema["Outline"];

export type LessonScene = Schema["Scene"];

export const useOutlines = () =>
  useLoaded(async () => (await api.get<Schema["Lessons"]>("/lessons")).lessons, [reachable.value]);

export const fetchScene = (slug: string, scene: number, signal?: AbortSignal) =>
  api.get<LessonScene>(`/lessons/${slug}`, { scene }, signal);

const KEY = "lessons";

const stored = () => storage?.getItem(KEY)?.split(" ") ?? [];

const seen = signal(stored());
addEventListener("storage", ({ key }) => key === KEY && (seen.value = stored()));

export const isDone = (slug: string, scene: number) => seen.value.includes(`${slug}/${scene}`);

export function markDone(slug: string, scene: number): void {
  // Another tab may have added to it.
  seen.value = [...new Set([...stored(), ...seen.value, `${slug}/${scene}`])];
  storage?.setItem(KEY, seen.value.join(" "));
}
