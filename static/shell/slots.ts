import type { ComponentType } from "preact";
import { Slot } from "../run/feature.tsx";
import type { Part } from "../run/method.ts";
import type { Session } from "../run/session.ts";

/** Buttons and listeners, mounted on every page but an embedded one. `session` is the page's run. */
export const headerItems = new Slot<ComponentType<{ session: Session | null }>>();

/** `MenuItem`s for the header's Export menu. */
export const exportItems = new Slot<Part>();

/** Each reads a run page's query, just before its run is opened. */
export const queryReaders = new Slot<(session: Session, query: URLSearchParams) => void>();
