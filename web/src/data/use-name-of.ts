import type { Person } from "@deskhand/protocol";
import { use } from "react";
import { ReadOnly } from "./read-only.ts";
import { useMe } from "./use-me.ts";

/** Gives the name to show for who did something. One person alone needs no names, and a view-only link gets them all. */
export function useNameOf(): (person: Person | null | undefined) => string | undefined {
  const readOnly = use(ReadOnly);
  const me = useMe().data;
  return (person) => (readOnly || (me && (me.team || me.person.id !== person?.id)) ? person?.name : undefined);
}
