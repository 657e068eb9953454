import { type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";

const END_MARGIN = 24;

export interface ReadingPlace {
  scroller: RefObject<HTMLDivElement | null>;
  atEnd: boolean;
  /** Takes note of a scroll, and tells whether the reader is at the end after it. */
  onScroll(): boolean;
  goToEnd(): void;
  /** Brings an item to the middle, unless the pointer is on it, and holds it there. */
  goTo(item: HTMLElement): void;
}

/**
 * Holds a list at its end as it grows or, once the reader has scrolled up, holds the item that they are reading
 * still as others come and go. `hasEnd` is false while the list's real end is not loaded.
 */
export function useReadingPlace(hasEnd: boolean): ReadingPlace {
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = useRef<{ item: HTMLElement; offset: number } | null>(null);
  const lastTop = useRef(0);
  const [atEnd, setAtEnd] = useState(true);

  const restore = useCallback(() => {
    const box = scroller.current;
    const place = anchor.current;
    if (!box) return;
    if (place && !place.item.isConnected) anchor.current = null;
    if (!anchor.current) {
      box.scrollTop = box.scrollHeight;
      setAtEnd(true);
    } else if (place && place.item.offsetTop !== place.offset) {
      box.scrollTop += place.item.offsetTop - place.offset;
      place.offset = place.item.offsetTop;
    }
    lastTop.current = box.scrollTop;
  }, []);

  function onScroll(): boolean {
    const box = scroller.current;
    if (!box) return true;
    const nearEnd = box.scrollHeight - box.scrollTop - box.clientHeight < END_MARGIN;
    // Growth also moves the end away. Only scrolling up means that the reader has left it.
    const stays = (nearEnd && hasEnd) || (!anchor.current && box.scrollTop >= lastTop.current);
    const items = stays ? [] : [...box.querySelectorAll<HTMLElement>("[data-seq]")];
    const item = items.find(({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > box.scrollTop);
    anchor.current = item ? { item, offset: item.offsetTop } : null;
    lastTop.current = box.scrollTop;
    setAtEnd(!item);
    return !item;
  }

  function goToEnd(): void {
    anchor.current = null;
    restore();
  }

  function goTo(item: HTMLElement): void {
    const box = scroller.current;
    if (!box) return;
    if (!item.matches(":hover")) box.scrollTop = item.offsetTop - Math.max(0, box.clientHeight - item.offsetHeight) / 2;
    anchor.current = { item, offset: item.offsetTop };
    lastTop.current = box.scrollTop;
    setAtEnd(false);
  }

  const seen = useRef(0);
  useLayoutEffect(() => {
    // A render that changed no height must not undo a scroll whose event is still on its way.
    const height = scroller.current?.scrollHeight ?? 0;
    if (anchor.current || height !== seen.current) restore();
    seen.current = height;
  });

  useEffect(() => {
    const box = scroller.current;
    const observer = new ResizeObserver(restore);
    for (const element of box ? [box, ...box.children] : []) observer.observe(element);
    return () => observer.disconnect();
  }, [restore]);

  return { scroller, atEnd, onScroll, goToEnd, goTo };
}
