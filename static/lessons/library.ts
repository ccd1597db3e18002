/** The lessons as the server gives them, and how far this browser's reader has got. */

import { signal } from "@preact/signals";
import { api, reachable } from "../core/api.ts";
import { storage } from "../core/storage.ts";
import type { Range } from "../plot/view.ts";
import { useLoaded } from "../ui/index.ts";

export interface Outline {
  slug: string;
  title: string;
  summary: string;
  formula: string;
  scenes: string[];
  cover: { scene: number; run: number; step: number | null };
}

export interface LessonScene {
  title: string;
  panel: "variance" | "slice" | "dial" | "tangent" | null;
  speed: number;
  window: { x?: Range; y?: Range };
  runs: string[];
  names: string[];
  introduction: string;
  question: string;
  choices: string[];
  answer: number;
  explanation: string;
}

/** Layers that would give the answer away. */
export const SPOILERS = ["Path ahead"];

export const useOutlines = () =>
  useLoaded(async () => (await api.get<{ lessons: Outline[] }>("/lessons")).lessons, [reachable.value]);

export const fetchScene = (slug: string, scene: number, signal?: AbortSignal) =>
  api.get<LessonScene>(`/lessons/${slug}`, { scene }, signal);

const KEY = "lessons";

const seen = signal(storage?.getItem(KEY)?.split(" ") ?? []);

export const isDone = (slug: string, scene: number) => seen.value.includes(`${slug}/${scene}`);

export function markDone(slug: string, scene: number): void {
  if (isDone(slug, scene)) return;
  seen.value = [...seen.value, `${slug}/${scene}`];
  storage?.setItem(KEY, seen.value.join(" "));
}
