import { type Task, type Turn, turnApi } from "@deskhand/protocol";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "./client.ts";
import { keys } from "./keys.ts";

/** Oldest first. Each turn stores a checkpoint, which counts as a change. */
export function useTurns({ id, working }: Task): UseQueryResult<Turn[]> {
  return useQuery({
    queryKey: [...keys.changes(id), "turns", working],
    queryFn: () => api.call(turnApi.list, { task: id }),
    placeholderData: keepPreviousData,
  });
}

export function describeTurn({ turn, abandoned, prompt }: Turn): string {
  return `${turn}${abandoned ? " (abandoned)" : ""}${prompt && `: ${prompt}`}`;
}
