import { meApi, type Person } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { use } from "react";
import { api } from "./client.ts";
import { keys } from "./keys.ts";
import { ReadOnly } from "./read-only.ts";

/** Gives the name to show for who did something. One person alone needs no names, and a view-only link gets them all. */
export function useNameOf(): (person: Person | null | undefined) => string | undefined {
  const readOnly = use(ReadOnly);
  const { data: me } = useQuery({ queryKey: keys.me, queryFn: () => api.call(meApi.show, {}), enabled: !readOnly });
  return (person) => (readOnly || (me && (me.team || me.person.id !== person?.id)) ? person?.name : undefined);
}
