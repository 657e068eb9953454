import type { FileOrder } from "@deskhand/protocol";
import { type QueryKey, useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";

const PAGE = 500;

interface Paging {
  after: string | undefined;
  limit: number;
  order: FileOrder;
}

interface Page<Entry> {
  entries: Entry[];
  total: number;
  next: string | null;
}

export interface Listing<Entry> {
  /** Those loaded so far. */
  entries: Entry[] | undefined;
  total: number | undefined;
  error: Error | null;
  /** Absent while a page is loading, and once the last one is there. */
  loadMore?: () => unknown;
  reload(): unknown;
}

/** A folder, a page at a time. It is forgotten once it is left, so that coming back loads one page and not all. */
export function useListing<Entry>(
  queryKey: QueryKey,
  load: (paging: Paging, signal: AbortSignal) => Promise<Page<Entry>>,
): Listing<Entry> {
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => load({ after: pageParam, limit: PAGE, order: "natural" }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    gcTime: 0,
  });
  return {
    entries: useMemo(() => data?.pages.flatMap(({ entries }) => entries), [data]),
    total: data?.pages[0]?.total,
    error,
    loadMore: hasNextPage && !isFetching && !error ? fetchNextPage : undefined,
    reload: refetch,
  };
}
