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

/** Pages that show a run in place of its method's own. `page` is the header link that they belong to. */
export const workspaces = new Slot<{ page: string; suits(session: Session): boolean; Page: Part }>();

export const workspaceOf = (session: Session) => workspaces.items.find(({ suits }) => suits(session));
