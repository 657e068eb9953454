import type { Input, ResponseOf, Route } from "@deskhand/protocol";
import {
  type QueryKey,
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { api } from "./client.ts";

/** A route as a mutation. What it changes comes back as events, so there is nothing to invalidate. */
export function useCall<R extends Route>(
  route: R,
  options: Omit<UseMutationOptions<ResponseOf<R>, Error, Input<R>>, "mutationFn"> = {},
): UseMutationResult<ResponseOf<R>, Error, Input<R>> {
  return useMutation({ ...options, mutationFn: (input) => api.call(route, input) });
}

/** A route as a query. The key says which events reload it. */
export function useReply<R extends Route>(
  queryKey: QueryKey,
  route: R,
  input: Input<R>,
): UseQueryResult<ResponseOf<R>> {
  return useQuery({ queryKey, queryFn: () => api.call(route, input) });
}
