import { type Found, MAX_SEARCH_LENGTH, searchApi } from "@deskhand/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "./client.ts";

const WHILE_INDEXING_MS = 2000;

/** The server's matches among all tasks. Typing on cancels the request before. */
export function useFoundTasks(typed: string, limit: number): UseQueryResult<Found> {
  const text = typed.trim().slice(0, MAX_SEARCH_LENGTH);
  return useQuery({
    queryKey: ["search", text, limit],
    queryFn: ({ signal }) => api.call(searchApi.tasks, { query: { text, limit }, signal }),
    enabled: text !== "",
    // No event keeps the matches current.
    gcTime: 0,
    refetchInterval: ({ state }) => state.data?.complete === false && WHILE_INDEXING_MS,
  });
}
