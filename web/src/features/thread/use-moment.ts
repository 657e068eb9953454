import { useEffect, useEffectEvent, useLayoutEffect } from "react";
import type { ThreadStore } from "./thread-store.ts";
import type { ReadingPlace } from "./use-reading-place.ts";

/** What ties a thread to its task's timeline. */
export interface Moments {
  /** The entry that the playhead is at. Null in the present. */
  seq: number | null;
  /** Set where a click anywhere on an entry goes to its moment. */
  pick?: ((at: number, seq: number) => void) | undefined;
  leave(): void;
}

/** Keeps the playhead's entry loaded and in view, and calls `showLatest` on the way back to the present. */
export function useMoment(seq: number | null, store: ThreadStore, place: ReadingPlace, showLatest: () => void): void {
  const onReturn = useEffectEvent(showLatest);
  useEffect(() => {
    const returned = seq === null && store.focus !== null;
    store.focusOn(seq);
    if (returned) onReturn();
  }, [store, seq]);

  const reveal = useEffectEvent(() => {
    if (seq === null) return;
    const items = [...(place.scroller.current?.querySelectorAll<HTMLElement>("[data-seq]") ?? [])];
    const item = items.findLast(({ dataset }) => Number(dataset.seq) <= seq);
    if (item) place.goTo(item);
  });
  // Only when the entry or the pane's size changes, so that the reader can scroll away from it.
  const held = seq !== null && store.holds(seq) ? seq : null;
  useLayoutEffect(() => {
    if (held === null || !place.scroller.current) return;
    reveal();
    const observer = new ResizeObserver(() => reveal());
    observer.observe(place.scroller.current);
    return () => observer.disconnect();
  }, [held, place.scroller]);
}
