import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { report } from "./toasts.tsx";

/** A component whose code loads when it is first shown: `lazy(async () => (await import("./x.tsx")).X)`. */
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const loaded = signal<ComponentType<Props> | null>(null);
  return (props) => {
    useLayoutEffect(() => void load().then((component) => loaded.value = component, report), []);
    const Component = loaded.value;
    return Component && <Component {...props} />;
  };
}
