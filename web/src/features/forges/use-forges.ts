import { type Forge, forgeApi } from "@deskhand/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { keys, useReply } from "../../data/index.ts";

export function useForges(): UseQueryResult<Forge[]> {
  return useReply(keys.forges, forgeApi.list, {});
}
