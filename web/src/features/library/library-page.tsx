import type { StoredFile } from "@deskhand/protocol";
import { Paperclip } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { IconButton, PageHeader, TimeAgo } from "../../ui/index.ts";
import { Link, paths, useSearchParam } from "../../ui/navigation/index.ts";
import { DownloadIcon, Thumbnail } from "../files/thread-files.tsx";
import { LibraryList, LibrarySearch } from "../library-picker/library-list.tsx";
import { StoredPreview } from "../preview/stored-preview.tsx";
import { AttachDialog } from "./attach-dialog.tsx";

export function LibraryPage(): ReactNode {
  const [search, setSearch] = useSearchParam("search");
  const [previewed, setPreviewed] = useState<StoredFile | null>(null);
  const [attaching, setAttaching] = useState<StoredFile | null>(null);
  return (
    <>
      <PageHeader title="Library" />
      <div className="min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto max-w-4xl space-y-4 px-4 py-6">
          <LibrarySearch value={search ?? ""} onChange={setSearch} />
          <LibraryList search={search ?? ""}>
            {(file) => (
              <div className="flex min-w-0 flex-1 items-center gap-3 py-1.5 pr-2 pl-3">
                <Thumbnail file={file} />
                <div className="flex min-w-0 flex-1 flex-col items-start">
                  <button
                    type="button"
                    title={file.path}
                    className="h-6 max-w-full truncate font-medium hover:underline"
                    onClick={() => setPreviewed(file)}
                  >
                    {file.name}
                  </button>
                  {file.task && (
                    <Link
                      href={paths.task(file.task.id)}
                      className="max-w-full truncate text-xs/6 text-muted hover:underline"
                    >
                      {file.task.title}
                    </Link>
                  )}
                </div>
                <span className="text-xs text-muted tabular-nums">{formatBytes(file.size)}</span>
                <TimeAgo at={file.updatedAt} className="w-20 text-right text-xs text-muted max-sm:hidden" />
                <div className="flex">
                  <IconButton
                    icon={Paperclip}
                    label={`Attach ${file.name} to a task`}
                    onClick={() => setAttaching(file)}
                  />
                  <DownloadIcon file={file} />
                </div>
              </div>
            )}
          </LibraryList>
        </div>
      </div>
      {previewed && <StoredPreview file={previewed} onClose={() => setPreviewed(null)} />}
      {attaching && <AttachDialog file={attaching} onClose={() => setAttaching(null)} />}
    </>
  );
}
