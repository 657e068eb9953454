import { type RefCallback, useCallback, useState } from "react";

/** The size of the element that is given the ref, without its padding. Null until it has been laid out. */
export function useSize(): [RefCallback<HTMLElement>, DOMRectReadOnly | null] {
  const [size, setSize] = useState<DOMRectReadOnly | null>(null);
  const ref = useCallback((element: HTMLElement) => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size];
}
