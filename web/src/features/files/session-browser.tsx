import { plural, type SessionFile, sessionFileApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { ArrowRightToLine, Eye, EyeOff, FolderOpen, FolderSearch } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, keys } from "../../data/index.ts";
import { Empty, IconButton, MenuItem } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { PreviewDialog } from "../preview/preview-dialog.tsx";
import { sessionSubject } from "../preview/subject.ts";
import { DownloadItem } from "./download-item.tsx";
import { FileList, FileRow } from "./file-list.tsx";
import { crumbsOf } from "./file-paths.ts";
import { Crumbs, PanelFooter } from "./panel.tsx";
import { TextDialog } from "./text-dialog.tsx";
import type { Copies } from "./use-copies.ts";
import { useListing } from "./use-listing.ts";
import { useWatch } from "./use-watch.ts";

const HOME = "~";

function LivePreview({ task, file, onClose }: { task: string; file: SessionFile; onClose: () => void }): ReactNode {
  useWatch(task, file.path);
  const { data: now = file, error } = useQuery({
    queryKey: [...keys.sessionFile(task, file.path), "show"],
    queryFn: () => api.call(sessionFileApi.show, { task, query: { path: file.path } }),
    gcTime: 0,
  });
  return <PreviewDialog subject={sessionSubject(task, now)} error={error ?? now.problem} onClose={onClose} />;
}

/** The files of an awake sandbox. */
export function SessionBrowser({ task, copies }: { task: string; copies: Copies }): ReactNode {
  const [asked, setFolder] = useSearchParam("session");
  const folder = asked ?? HOME;
  const [previewed, setPreviewed] = useState<SessionFile | null>(null);
  const [asking, setAsking] = useState(false);
  const [dotFiles, setDotFiles] = useState(false);
  const live = useWatch(task, folder);
  const listing = useListing([...keys.sessionFile(task, folder), "list"], (paging, signal) =>
    api.call(sessionFileApi.list, { task, query: { path: folder, ...paging }, signal }),
  );
  // The home folder's dot files are the desktop's own settings, and would bury the work.
  const entries =
    folder === HOME && !dotFiles ? listing.entries?.filter(({ name }) => name[0] !== ".") : listing.entries;
  const openFolder = (path: string) => setFolder(path === HOME ? null : path, "push");

  async function goTo(path: string): Promise<void> {
    const file = await api.call(sessionFileApi.show, { task, query: { path } });
    if (file.kind === "folder") openFolder(path.startsWith(HOME) ? path.replace(/\/+$/, "") : file.path);
    else setPreviewed(file);
  }
  function open(file: SessionFile): void {
    if (file.kind === "folder") openFolder(folder.startsWith(HOME) ? `${folder}/${file.name}` : file.path);
    else setPreviewed(file);
  }

  const crumbs = [{ label: "Home", path: HOME }, ...crumbsOf(folder).filter(({ path }) => path !== HOME)];
  return (
    <>
      <Crumbs label="Folder in the sandbox" crumbs={crumbs} onOpen={openFolder}>
        {folder === HOME && (
          <IconButton
            icon={dotFiles ? EyeOff : Eye}
            label={dotFiles ? "Hide dot files" : "Show dot files"}
            onClick={() => setDotFiles(!dotFiles)}
          />
        )}
        <IconButton icon={FolderSearch} label="Go to a path" onClick={() => setAsking(true)} />
      </Crumbs>
      <FileList
        key={folder}
        label="Files in the sandbox"
        listing={{ ...listing, entries }}
        empty={<Empty icon={FolderOpen} title="This folder is empty" />}
      >
        {(file) => {
          const sync = () => copies.sync(file.name, [file.path]);
          const readable = file.kind !== "other";
          return (
            <FileRow
              file={file}
              note={file.problem ?? (file.link && `→ ${file.link}`)}
              onOpen={() => open(file)}
              action={readable && <IconButton icon={ArrowRightToLine} label={`Sync ${file.name}`} onClick={sync} />}
              menu={
                readable && (
                  <>
                    <MenuItem icon={ArrowRightToLine} onSelect={sync}>
                      Sync to stored files
                    </MenuItem>
                    <DownloadItem subject={sessionSubject(task, file)} />
                  </>
                )
              }
            />
          );
        }}
      </FileList>
      <PanelFooter>
        <span>
          {entries &&
            listing.total !== undefined &&
            plural(listing.total - (listing.entries?.length ?? 0) + entries.length, "item")}
        </span>
        <span className="flex items-center gap-1.5">
          {live && <span aria-hidden className="size-1.5 rounded-full bg-success" />}
          {live ? "Live" : "Connecting…"}
        </span>
      </PanelFooter>
      {previewed && <LivePreview task={task} file={previewed} onClose={() => setPreviewed(null)} />}
      {asking && (
        <TextDialog
          title="Go to a path"
          label="Path"
          hint="A folder or a file, such as /tmp or ~/outputs/report.pdf."
          initial={folder}
          submitLabel="Go"
          onSubmit={goTo}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
