import { type AuditEntry, auditApi, describeActor } from "@deskhand/protocol";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { formatMoment } from "../../data/format/format.ts";
import { api } from "../../data/index.ts";
import { Button, Empty, ErrorText, Input, PageHeader, Pending, ScrollRegion } from "../../ui/index.ts";
import { Link, paths, useSearchParam } from "../../ui/navigation/index.ts";

function Place({ taskId, projectId, where }: AuditEntry): ReactNode {
  const href = taskId ? paths.task(taskId) : projectId && paths.project(projectId);
  if (!where) return null;
  return (
    <p className="text-xs text-muted">
      {href ? (
        <Link href={href} className="hover:text-fg hover:underline">
          {where}
        </Link>
      ) : (
        where
      )}
    </p>
  );
}

function Entries({ entries }: { entries: AuditEntry[] }): ReactNode {
  return (
    <table className="w-full text-left [&_td]:align-top sm:[&_td]:px-4 sm:[&_td]:py-2 [&_th]:px-4 [&_th]:py-2 [&_th]:font-medium">
      <thead className="sticky top-0 bg-surface text-xs text-muted shadow-[0_1px_var(--color-line)] max-sm:hidden">
        <tr>
          <th className="sm:w-48">Time</th>
          <th className="sm:w-52">Who</th>
          <th className="w-48 max-lg:hidden">Action</th>
          <th>What</th>
        </tr>
      </thead>
      <tbody className="divide-y">
        {entries.map((entry) => (
          <tr key={entry.id} className="flex-wrap gap-x-3 gap-y-0.5 px-4 py-2 max-sm:flex">
            <td className="text-muted tabular-nums max-sm:text-xs">
              <time dateTime={entry.createdAt} title={entry.createdAt}>
                {formatMoment(entry.createdAt)}
              </time>
            </td>
            <td className="gap-x-2 wrap-anywhere max-sm:flex max-sm:text-xs">
              {describeActor(entry.actor)}
              <p className="text-xs text-muted">{entry.actor.address}</p>
            </td>
            <td className="max-lg:hidden">
              <code className="text-xs">{entry.action}</code>
            </td>
            <td className="wrap-anywhere max-sm:w-full">
              {entry.text}
              <Place {...entry} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function AuditPage(): ReactNode {
  const [typed, setTyped] = useSearchParam("search");
  const search = typed?.trim() || undefined;
  const log = useInfiniteQuery({
    queryKey: ["audit", search],
    initialPageParam: undefined as number | undefined,
    queryFn: ({ pageParam, signal }) => api.call(auditApi.list, { query: { search, before: pageParam }, signal }),
    getNextPageParam: ({ entries, more }) => (more ? entries.at(-1)?.id : undefined),
    placeholderData: keepPreviousData,
  });
  const entries = log.data?.pages.flatMap((page) => page.entries);
  return (
    <>
      <PageHeader title="Audit log" parent={{ label: "Settings", href: paths.settings }}>
        <div className="w-40 sm:w-64">
          <Input
            type="search"
            aria-label="Search the audit log"
            placeholder="Search"
            maxLength={200}
            value={typed ?? ""}
            onChange={({ target }) => setTyped(target.value)}
          />
        </div>
      </PageHeader>
      <ScrollRegion aria-label="Entries" className="min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        {!entries && <Pending error={log.error} onRetry={log.refetch} />}
        {entries?.length === 0 && (
          <Empty icon={ScrollText} title={search ? "No entry matches" : "Nothing is recorded yet"} />
        )}
        {entries && entries.length > 0 && (
          <>
            <Entries entries={entries} />
            <div className="flex flex-col items-center gap-2 border-t p-3">
              <ErrorText error={log.error} />
              {log.hasNextPage && (
                <Button size="sm" busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
                  Show earlier entries
                </Button>
              )}
            </div>
          </>
        )}
      </ScrollRegion>
    </>
  );
}
