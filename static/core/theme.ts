import { computed, effect, signal } from "@preact/signals";
import palette from "./palette.json" with { type: "json" };
import { storage } from "./storage.ts";

/** The colours of drawn pictures. theme.css has those of the page around them. */
export interface Theme {
  dark: boolean;
  paper: string;
  ink: string;
  muted: string;
  grid: string;
  /** Points that belong to no cluster. */
  neutral: string;
  accent: string;
  warning: string;
}

export const LIGHT: Theme = {
  dark: false,
  paper: "#ffffff",
  ink: "#1a2130",
  muted: "#5d6779",
  grid: "#edf0f4",
  neutral: "#8792a5",
  accent: "#3b55d9",
  warning: "#c2371f",
};

export const DARK: Theme = {
  dark: true,
  paper: "#171b24",
  ink: "#e9ecf3",
  muted: "#9aa4b6",
  grid: "#212734",
  neutral: "#7f8a9e",
  accent: "#8fa3ff",
  warning: "#ff8a73",
};

/** After Okabe and Ito's colour-blind-safe set, at lightnesses that read on both papers. */
export const PALETTE: string[] = palette;

export const clusterColour = (index: number) => PALETTE[index % PALETTE.length];

function media(query: string) {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener("change", () => matches.value = list.matches);
  return matches;
}

export const reducedMotion = media("(prefers-reduced-motion: reduce)");

const systemDark = media("(prefers-color-scheme: dark)");

const chosen = signal(storage?.getItem("theme") ?? null);

export const theme = computed(() =>
  (chosen.value ? chosen.value === "dark" : systemDark.value) ? DARK : LIGHT
);

/** Switching back to the system's own theme follows the system again. */
export function toggleTheme(): void {
  const dark = !theme.value.dark;
  chosen.value = dark === systemDark.value ? null : dark ? "dark" : "light";
  if (chosen.value) storage?.setItem("theme", chosen.value);
  else storage?.removeItem("theme");
}

effect(() => {
  document.documentElement.dataset.theme = theme.value.dark ? "dark" : "light";
});
