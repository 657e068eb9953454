import { can, type Me, meApi, type Permission, type Thing } from "@deskhand/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "./client.ts";
import { keys } from "./keys.ts";

/** The page of a view-only link has no person, and must not ask. */
export function useMe(enabled = true): UseQueryResult<Me> {
  return useQuery({ queryKey: keys.me, queryFn: () => api.call(meApi.show, {}), enabled });
}

/** False until it is known. A task will do as the thing. */
export function useCan(permission: Permission, thing: Thing): boolean {
  const { data } = useMe();
  return data !== undefined && can(data, permission, thing);
}
