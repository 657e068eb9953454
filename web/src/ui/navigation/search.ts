import { useSearchParams } from "next/navigation";
import { startTransition, useCallback, useOptimistic } from "react";

/** The address's query. Next takes up a change in a transition, which is too late for typing and dragging. */
export function useSearch(): [string, (query: string) => void] {
  const [search, show] = useOptimistic(useSearchParams().toString());
  const replace = useCallback(
    (query: string) =>
      startTransition(() => {
        show(query);
        history.replaceState(null, "", location.pathname + (query && `?${query}`));
      }),
    [show],
  );
  return [search, replace];
}

export function useSearchParam(name: string): [string | null, (value: string | null) => void] {
  const [search, replace] = useSearch();
  function set(value: string | null): void {
    const params = new URLSearchParams(location.search);
    if (value) params.set(name, value);
    else params.delete(name);
    replace(params.toString());
  }
  return [new URLSearchParams(search).get(name), set];
}

/** A maximized view has the whole window: the shell and the page put away everything else. */
export function useMaximized(): [boolean, (maximized: boolean) => void] {
  const [maximized, set] = useSearchParam("maximized");
  return [maximized !== null, (next) => set(next ? "1" : null)];
}
