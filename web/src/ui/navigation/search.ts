import { useSearchParams } from "next/navigation";
import { startTransition, useCallback, useOptimistic } from "react";

/** `push` makes a step that the browser's Back undoes. */
type How = "push" | "replace";

/** The address's query. Next takes up a change in a transition, which is too late for typing and dragging. */
export function useSearch(): [string, (query: string, how?: How) => void] {
  const [search, show] = useOptimistic(useSearchParams().toString());
  const change = useCallback(
    (query: string, how: How = "replace") =>
      startTransition(() => {
        show(query);
        history[`${how}State`](null, "", location.pathname + (query && `?${query}`));
      }),
    [show],
  );
  return [search, change];
}

export function useSearchParam(name: string): [string | null, (value: string | null, how?: How) => void] {
  const [search, change] = useSearch();
  function set(value: string | null, how?: How): void {
    const params = new URLSearchParams(location.search);
    if ((params.get(name) ?? "") === (value ?? "") && how === "push") return;
    if (value) params.set(name, value);
    else params.delete(name);
    change(params.toString(), how);
  }
  return [new URLSearchParams(search).get(name), set];
}

/** A maximized view has the whole window: the shell and the page put away everything else. */
export function useMaximized(): [boolean, (maximized: boolean) => void] {
  const [maximized, set] = useSearchParam("maximized");
  return [maximized !== null, (next) => set(next ? "1" : null)];
}
