import { FIRST_PERSON } from "@deskhand/protocol";
import { useMemo, useState } from "react";
import type * as z from "zod";
import { randomKey, useMe, useStored } from "../../data/index.ts";

interface Comment {
  id: string;
  text: string;
}

export interface Drafts<T extends Comment> {
  all: T[];
  /** Those with text, and the one being written. */
  shown: T[];
  /** Those with text. */
  ready: T[];
  editing: string | null;
  add(place: Omit<T, keyof Comment>): void;
  edit(id: string | null): void;
  write(id: string, text: string): void;
  remove(ids: string[]): void;
}

const NONE: never[] = [];

function isWritten({ text }: Comment): boolean {
  return text.trim() !== "";
}

/** People may share a browser, and one's drafts must not go out as another's. Those from before people are the first's. */
function useOwnKey(key: string): string {
  const id = useMe().data?.person.id;
  return id === FIRST_PERSON ? key : `${key}:${id}`;
}

/** A batch of unsent comments. Each key press is stored, so a reload loses nothing. */
export function useDrafts<T extends Comment>(key: string, schema: z.ZodType<T[]>): Drafts<T> {
  const [all, setAll] = useStored<T[]>(useOwnKey(key), schema, NONE);
  const [editing, edit] = useState<string | null>(null);
  // These keep their identity as a comment is typed, so the rows of a diff are not drawn again.
  const actions = useMemo<Pick<Drafts<T>, "add" | "write" | "remove">>(
    () => ({
      add(place) {
        const id = randomKey();
        setAll((old) => [...old.filter(isWritten), { ...place, id, text: "" } as T]);
        edit(id);
      },
      write: (id, text) => setAll((old) => old.map((draft) => (draft.id === id ? { ...draft, text } : draft))),
      remove: (ids) => setAll((old) => old.filter((draft) => !ids.includes(draft.id))),
    }),
    [setAll],
  );
  const shown = useMemo(() => all.filter((draft) => isWritten(draft) || draft.id === editing), [all, editing]);
  return { ...actions, all, shown, ready: all.filter(isWritten), editing, edit };
}
