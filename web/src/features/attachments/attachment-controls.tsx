import { clsx } from "clsx";
import { FileUp, FolderUp, Library, Paperclip, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { IconButton, Menu, MenuItem } from "../../ui/index.ts";
import { choose } from "../files/uploads/picked.ts";
import { UploadList } from "../files/uploads/upload-list.tsx";
import { LibraryPicker } from "../library-picker/library-picker.tsx";
import { FileIcon } from "../preview/file-icon.tsx";
import type { Attachments } from "./use-attachments.ts";

export function AttachButton({ attachments }: { attachments: Attachments }): ReactNode {
  const [picking, setPicking] = useState(false);
  return (
    <>
      <Menu align="start" trigger={<IconButton icon={Paperclip} label="Attach" />}>
        <MenuItem icon={FileUp} onSelect={() => choose("files", attachments.upload)}>
          Files…
        </MenuItem>
        <MenuItem icon={FolderUp} onSelect={() => choose("folder", attachments.upload)}>
          A folder…
        </MenuItem>
        <MenuItem icon={Library} onSelect={() => setPicking(true)}>
          From the Library…
        </MenuItem>
      </Menu>
      {picking && <LibraryPicker onPick={(file) => attachments.add([file])} onClose={() => setPicking(false)} />}
    </>
  );
}

export function AttachmentList({
  attachments,
  className,
}: {
  attachments: Attachments;
  className?: string;
}): ReactNode {
  const { files, queue, remove } = attachments;
  return (
    <div className={clsx("space-y-1.5 empty:hidden", className)}>
      {files.length > 0 && (
        <ul aria-label="Attachments" className="flex max-h-28 flex-wrap gap-1.5 overflow-y-auto">
          {files.map((file) => (
            <li key={file.id} className="flex max-w-full items-center gap-1.5 rounded-md border bg-subtle pl-2 text-xs">
              <FileIcon file={file} />
              <span className="truncate">{file.name}</span>
              {file.kind === "file" && <span className="shrink-0 text-muted">{formatBytes(file.size)}</span>}
              <IconButton icon={X} label={`Remove ${file.name}`} onClick={() => remove([file])} />
            </li>
          ))}
        </ul>
      )}
      <UploadList queue={queue} />
    </div>
  );
}
