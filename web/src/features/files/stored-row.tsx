import { ApiError, fileApi, type StoredFile } from "@deskhand/protocol";
import { ArrowLeftToLine, FolderInput, History, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAllowed } from "../../data/index.ts";
import { Allowed, IconButton, MenuItem, MenuSeparator, toast } from "../../ui/index.ts";
import { storedSubject } from "../preview/subject.ts";
import { DownloadItem } from "./download-item.tsx";
import { FileRow } from "./file-list.tsx";
import type { Opened } from "./stored-dialogs.tsx";
import { labelOf } from "./stores.ts";
import type { DropHandlers } from "./uploads/use-drop.ts";

interface Props {
  file: StoredFile;
  scope: string;
  drop: DropHandlers;
  onEnter: () => void;
  onTransfer: () => void;
  onDialog: (dialog: Opened["dialog"]) => void;
}

export function StoredRow({ file, scope, drop, onEnter, onTransfer, onDialog }: Props): ReactNode {
  const isFolder = file.kind === "folder";
  const name = labelOf(file);
  const mayWork = useAllowed("work");
  const fixed = file.fixed || !mayWork;

  /** Only an empty folder goes without asking, and the server is the one to say that it is empty. */
  async function remove(): Promise<void> {
    if (!isFolder) return onDialog("delete");
    try {
      await api.call(fileApi.remove, { scope, query: { path: file.path } });
    } catch (error) {
      if (error instanceof ApiError && error.code === "not_empty") onDialog("delete");
      else toast.error(error);
    }
  }

  return (
    <FileRow
      file={{ ...file, name }}
      note={file.version > 1 ? `v${file.version}` : null}
      drags={fixed ? undefined : file.path}
      drop={isFolder ? drop : {}}
      keys={fixed ? {} : { F2: () => onDialog("rename"), Delete: remove }}
      onOpen={isFolder ? onEnter : () => onDialog("preview")}
      action={
        mayWork && <IconButton icon={ArrowLeftToLine} label={`Transfer ${name} to Sandbox`} onClick={onTransfer} />
      }
      menu={
        <>
          <Allowed to="work">
            <MenuItem icon={ArrowLeftToLine} onSelect={onTransfer}>
              Transfer to Sandbox
            </MenuItem>
          </Allowed>
          <DownloadItem subject={storedSubject(file)} />
          {!isFolder && (
            <MenuItem icon={History} onSelect={() => onDialog("versions")}>
              Versions…
            </MenuItem>
          )}
          {!fixed && (
            <>
              <MenuItem icon={Pencil} onSelect={() => onDialog("rename")}>
                Rename…
              </MenuItem>
              <MenuItem icon={FolderInput} onSelect={() => onDialog("move")}>
                Move…
              </MenuItem>
              <MenuSeparator />
              <MenuItem danger icon={Trash2} onSelect={remove}>
                Delete
              </MenuItem>
            </>
          )}
        </>
      }
    />
  );
}
