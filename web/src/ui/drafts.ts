import { useCallback, useSyncExternalStore } from "react";

// In memory and not in the browser's storage, since a form may hold a secret.
const drafts = new Map<string, unknown>();
const listeners = new Set<() => void>();

const askFirst = (event: BeforeUnloadEvent): void => event.preventDefault();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function changed(): void {
  if (drafts.size > 0) addEventListener("beforeunload", askFirst);
  else removeEventListener("beforeunload", askFirst);
  for (const listener of listeners) listener();
}

const keysUnder = (path: string): string[] => [...drafts.keys()].filter((key) => key.startsWith(`${path}/`));

type SetDraft<T> = (next: T | null | ((old: T | null) => T | null)) => void;

/**
 * What was entered in a page's form and is not saved, or null. It is there again when the person comes back from another
 * page, and the browser asks before a reload or a close would lose it. The key is a path, such as `PROJECT/agent/Model`.
 */
export function useDraft<T extends object>(key: string): [T | null, SetDraft<T>] {
  const read = useCallback(() => (drafts.get(key) ?? null) as T | null, [key]);
  const set = useCallback<SetDraft<T>>(
    (next) => {
      const draft = next instanceof Function ? next(read()) : next;
      if (draft === null) drafts.delete(key);
      else drafts.set(key, draft);
      changed();
    },
    [key, read],
  );
  return [useSyncExternalStore(subscribe, read), set];
}

export function useHasDrafts(path: string): boolean {
  return useSyncExternalStore(subscribe, () => keysUnder(path).length > 0);
}

export function discardDrafts(path: string): void {
  for (const key of keysUnder(path)) drafts.delete(key);
  changed();
}
