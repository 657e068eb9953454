import { useCallback, useMemo, useSyncExternalStore } from "react";
import * as z from "zod";

const PREFIX = "deskhand:";
const CHANGED = "deskhand:stored";

// Storage can be full or turned off. What it refuses is kept here, for as long as the page lives.
const refused = new Map<string, string | null>();

function read(key: string): string | null {
  if (refused.has(key)) return refused.get(key) ?? null;
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

function write(key: string, json: string | null): void {
  try {
    if (json === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, json);
    refused.delete(key);
  } catch {
    refused.set(key, json);
  }
  dispatchEvent(new Event(CHANGED));
}

function parse<T>(json: string | null, schema: z.ZodType<T>, initial: T): T {
  try {
    return json === null ? initial : schema.parse(JSON.parse(json));
  } catch {
    return initial;
  }
}

function subscribe(listener: () => void): () => void {
  addEventListener("storage", listener);
  addEventListener(CHANGED, listener);
  return () => {
    removeEventListener("storage", listener);
    removeEventListener(CHANGED, listener);
  };
}

export type SetStored<T> = (next: T | ((old: T) => T)) => void;

/** State that survives a reload and is shared by all who use its key. Pass constants as `schema` and `initial`. */
export function useStored<T>(key: string, schema: z.ZodType<T>, initial: T): [T, SetStored<T>] {
  const json = useSyncExternalStore(subscribe, () => read(key));
  const value = useMemo(() => parse(json, schema, initial), [json, schema, initial]);
  const set = useCallback<SetStored<T>>(
    (next) => {
      const text = JSON.stringify(next instanceof Function ? next(parse(read(key), schema, initial)) : next);
      write(key, text === JSON.stringify(initial) ? null : text);
    },
    [key, schema, initial],
  );
  return [value, set];
}

const Text = z.string();
const Flag = z.boolean();

export function useStoredText(key: string): [string, SetStored<string>] {
  return useStored(key, Text, "");
}

export function useStoredFlag(key: string, initial = false): [boolean, SetStored<boolean>] {
  return useStored(key, Flag, initial);
}
