import { type ReadonlySignal, useSignal, useSignalEffect } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError, reachable, wasAborted } from "../core/api.ts";

const BASE_FONT_PX = 14;

/** Drawings grow with the page's type on a large screen: a drawn pixel is `scale` CSS pixels. */
export interface Size {
  width: number;
  height: number;
  scale: number;
}

/** An element's size in drawn pixels; use it as an SVG's viewBox. */
export function useSize(element: RefObject<Element | null>): ReadonlySignal<Size> {
  const size = useSignal({ width: 0, height: 0, scale: 1 });
  useLayoutEffect(() => {
    function measure() {
      const scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / BASE_FONT_PX;
      const { clientWidth, clientHeight } = element.current!;
      size.value = { width: clientWidth / scale, height: clientHeight / scale, scale };
    }
    const observer = new ResizeObserver(measure);
    observer.observe(element.current!);
    // Moving to a screen of another density changes no element's size.
    addEventListener("resize", measure);
    measure();
    return () => {
      observer.disconnect();
      removeEventListener("resize", measure);
    };
  }, []);
  return size;
}

export interface Loaded<T> {
  /** The last answer, which stays while the next one loads. */
  value: T | null;
  error: string | null;
  loading: boolean;
}

/** Loads again whenever `keys` change, aborting the request before, once they have held for `delay` ms. */
export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T> | null, keys: unknown[], delay = 0) {
  const [loaded, setLoaded] = useState<Loaded<T>>({ value: null, error: null, loading: true });
  // A load that lost the server is tried again when the server is back.
  const lost = useRef(false);
  const [attempt, setAttempt] = useState(0);
  useSignalEffect(() => {
    if (reachable.value && lost.current) setAttempt((last) => last + 1);
  });
  useEffect(() => {
    lost.current = false;
    const request = new AbortController();
    setLoaded((last) => ({ ...last, loading: true }));
    const timer = setTimeout(async () => {
      try {
        const value = await load(request.signal);
        if (!request.signal.aborted) setLoaded({ value, error: null, loading: false });
      } catch (error) {
        if (wasAborted(error)) return;
        lost.current = error instanceof ApiError && error.status === 0;
        setLoaded((last) => ({
          value: lost.current ? last.value : null,
          error: (error as Error).message,
          loading: false,
        }));
      }
    }, delay);
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [...keys, attempt]);
  return loaded;
}
