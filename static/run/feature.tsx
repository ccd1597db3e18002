/** How a folder plugs into the page. main.tsx lists the features. */

import type { ComponentType } from "preact";
import type { Method } from "./method.ts";

export interface Feature {
  methods?: MethodEntry[];
  pages?: Page[];
  /** What it puts into the slots of lower layers, as in `exportItems.with(Items)`. */
  fills?: Fill[];
}

export interface MethodEntry {
  name: string;
  title: string;
  /** The path of the page that offers it. */
  page: string;
  load(): Promise<Method>;
}

export interface Page {
  /** Each `*` matches one segment, which becomes one of `params`. */
  path: string;
  /** A page with a title has a link in the header. */
  title?: string;
  Page: ComponentType<{ params: string[] }>;
}

interface Fill {
  slot: unknown;
  item: unknown;
}

export const features: Feature[] = [];

/** A place that higher layers can add to. The folder that reads a slot declares it, in its slots.ts. */
export class Slot<Item> {
  with(item: Item): Fill {
    return { slot: this, item };
  }

  get items(): Item[] {
    const fills = features.flatMap((feature) => feature.fills ?? []);
    return fills.filter(({ slot }) => slot === this).map(({ item }) => item as Item);
  }
}

/** Renders the components in a slot. */
export function Slots<Props extends object>(
  { of, ...props }: { of: Slot<ComponentType<Props>> } & NoInfer<Props>,
) {
  return <>{of.items.map((Item, index) => <Item key={index} {...props as Props} />)}</>;
}

export const methods = () => features.flatMap((feature) => feature.methods ?? []);

export const pages = () => features.flatMap((feature) => feature.pages ?? []);

export function methodEntry(name: string): MethodEntry {
  const entry = methods().find((method) => method.name === name);
  if (!entry) throw new Error(`This page cannot draw the method ${name}.`);
  return entry;
}

export const loadMethod = (name: string) => methodEntry(name).load();
