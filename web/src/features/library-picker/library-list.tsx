import { fileApi, type StoredFile } from "@deskhand/protocol";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Library, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { api, keys } from "../../data/index.ts";
import { Button, Empty, Input, Pending } from "../../ui/index.ts";

const PAGE = 100;

export function LibrarySearch({ value, onChange }: { value: string; onChange: (value: string) => void }): ReactNode {
  return (
    <Input
      type="search"
      aria-label="Search the Library"
      placeholder="Search by file name or task…"
      maxLength={200}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

export function LibraryList({
  search,
  children,
}: {
  search: string;
  children: (file: StoredFile) => ReactNode;
}): ReactNode {
  const outputs = useInfiniteQuery({
    queryKey: [...keys.files, "library", search],
    queryFn: ({ pageParam, signal }) =>
      api.call(fileApi.library, { query: { search, after: pageParam, limit: PAGE }, signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    placeholderData: keepPreviousData,
  });
  if (!outputs.isSuccess) return <Pending error={outputs.error} onRetry={outputs.refetch} />;
  const files = outputs.data.pages.flatMap(({ entries }) => entries);
  if (files.length === 0) {
    return search ? (
      <Empty icon={SearchX} title="Nothing matches">
        Each word has to be in a file's path or in its task's title.
      </Empty>
    ) : (
      <Empty icon={Library} title="No outputs yet">
        The finished files of every task are collected here.
      </Empty>
    );
  }
  return (
    <>
      <ul aria-label="Outputs" className="divide-y overflow-hidden rounded-lg border">
        {files.map((file) => (
          <li key={file.id} className="flex items-center gap-2 hover:bg-subtle">
            {children(file)}
          </li>
        ))}
      </ul>
      {outputs.hasNextPage && (
        <Button className="mt-3 w-full" busy={outputs.isFetchingNextPage} onClick={() => outputs.fetchNextPage()}>
          Show more
        </Button>
      )}
    </>
  );
}
