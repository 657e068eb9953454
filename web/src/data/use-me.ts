import { type Me, meApi } from "@deskhand/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { use } from "react";
import { api } from "./client.ts";
import { keys } from "./keys.ts";
import { ReadOnly } from "./read-only.ts";

/** The page of a view-only link has no person, and must not ask. */
export function useMe(): UseQueryResult<Me> {
  return useQuery({ queryKey: keys.me, queryFn: () => api.call(meApi.show, {}), enabled: !use(ReadOnly) });
}
