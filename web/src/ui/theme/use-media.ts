import { useCallback, useSyncExternalStore } from "react";

/** Tailwind's `lg`: from here up, the sidebar and the thread have columns of their own. */
export const WIDE = "(min-width: 64rem)";

export function useMedia(query: string): boolean {
  const subscribe = useCallback(
    (listener: () => void) => {
      const media = matchMedia(query);
      media.addEventListener("change", listener);
      return () => media.removeEventListener("change", listener);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => matchMedia(query).matches);
}
