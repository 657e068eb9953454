import { fileApi, type StoredFile } from "@deskhand/protocol";
import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { api, keys, useCall } from "../../data/index.ts";
import { Allowed, Badge, Button, Dialog, ErrorText, Loading, TimeAgo } from "../../ui/index.ts";
import { StoredPreview } from "../preview/stored-preview.tsx";

const PAGE = 50;

export function VersionsDialog({ file, onClose }: { file: StoredFile; onClose: () => void }): ReactNode {
  const [previewed, setPreviewed] = useState<StoredFile | null>(null);
  const restore = useCall(fileApi.restore);
  const versions = useInfiniteQuery({
    queryKey: [...keys.files, "versions", file.id],
    queryFn: ({ pageParam }) =>
      api.call(fileApi.versions, { file: file.id, query: { before: pageParam, limit: PAGE } }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page[PAGE - 1]?.version,
  });
  return (
    <Dialog
      onClose={onClose}
      title={`Versions of “${file.name}”`}
      description="Restoring one makes it the newest, and keeps the others."
    >
      {versions.isPending && <Loading />}
      <ul className="divide-y rounded-lg border empty:hidden">
        {versions.data?.pages.flat().map(({ version, size, createdAt }, index) => (
          <li key={version} className="flex h-11 items-center gap-2 pr-2 pl-3">
            <span className="font-medium whitespace-nowrap">Version {version}</span>
            <span className="flex-1 truncate text-xs text-muted">
              {formatBytes(size)} · <TimeAgo at={createdAt} />
            </span>
            <Button
              size="sm"
              variant="ghost"
              onClick={() => setPreviewed({ ...file, version, size, updatedAt: createdAt })}
            >
              Preview
            </Button>
            <span className="flex w-18 justify-center">
              {index === 0 ? (
                <Badge tone="accent">Current</Badge>
              ) : (
                <Allowed to="work">
                  <Button
                    size="sm"
                    disabled={restore.isPending}
                    onClick={() => restore.mutate({ file: file.id, body: { version } })}
                  >
                    Restore
                  </Button>
                </Allowed>
              )}
            </span>
          </li>
        ))}
      </ul>
      <div className="mt-3 grid gap-2 empty:hidden">
        {versions.hasNextPage && <Button onClick={() => versions.fetchNextPage()}>Show earlier ones</Button>}
        <ErrorText error={versions.error ?? restore.error} />
      </div>
      {previewed && <StoredPreview file={previewed} onClose={() => setPreviewed(null)} />}
    </Dialog>
  );
}
