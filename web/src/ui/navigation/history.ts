import { useSyncExternalStore } from "react";

// A static export has one page, so routing rests on the History API rather than on Next's router.
const NAVIGATED = "deskhand:navigated";

export function navigate(to: string, { replace = false }: { replace?: boolean } = {}): void {
  if (replace || to === location.pathname + location.search) history.replaceState(null, "", to);
  else history.pushState(null, "", to);
  dispatchEvent(new Event(NAVIGATED));
}

function subscribe(listener: () => void): () => void {
  addEventListener("popstate", listener);
  addEventListener(NAVIGATED, listener);
  return () => {
    removeEventListener("popstate", listener);
    removeEventListener(NAVIGATED, listener);
  };
}

export function usePath(): string {
  return useSyncExternalStore(subscribe, () => location.pathname);
}

export function useSearch(): string {
  return useSyncExternalStore(subscribe, () => location.search);
}

export function useSearchParam(name: string): string | null {
  return useSyncExternalStore(subscribe, () => new URLSearchParams(location.search).get(name));
}

export function setSearchParam(name: string, value: string | null): void {
  const url = new URL(location.href);
  if (value === null) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  navigate(url.pathname + url.search, { replace: true });
}

/** A maximized view has the whole window: the shell and the page put away everything else. */
export function useMaximized(): [boolean, (maximized: boolean) => void] {
  return [useSearchParam("maximized") !== null, (maximized) => setSearchParam("maximized", maximized ? "1" : null)];
}
