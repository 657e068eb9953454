import { can, type Me, meApi, type Permission, type Thing } from "@deskhand/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { keys } from "./keys.ts";
import { useReply } from "./use-call.ts";

/** Not for the page of a view-only link, which has no person. */
export function useMe(): UseQueryResult<Me> {
  return useReply(keys.me, meApi.show, {});
}

/** False until it is known. A task will do as the thing. */
export function useCan(permission: Permission, thing: Thing): boolean {
  const { data } = useMe();
  return data !== undefined && can(data, permission, thing);
}
