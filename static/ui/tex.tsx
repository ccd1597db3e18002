import { useLayoutEffect, useRef } from "preact/hooks";
import { lazy } from "./lazy.tsx";

/** Typeset maths. KaTeX builds DOM nodes here, because the page's policy forbids styles in markup. */
export const Tex = lazy<{ children: string; display?: boolean }>(async () => {
  const { default: katex } = await import("katex");
  return ({ children, display = false }) => {
    const element = useRef<HTMLSpanElement>(null);
    useLayoutEffect(() => {
      katex.render(children, element.current!, { displayMode: display, throwOnError: false, strict: false });
    }, [children, display]);
    return <span ref={element} class="tex" />;
  };
});
