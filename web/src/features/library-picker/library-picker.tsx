import type { StoredFile } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { Dialog } from "../../ui/index.ts";
import { FileIcon } from "../preview/file-icon.tsx";
import { LibraryList, LibrarySearch } from "./library-list.tsx";

export function LibraryPicker({
  onPick,
  onClose,
}: {
  onPick: (file: StoredFile) => void;
  onClose: () => void;
}): ReactNode {
  const [search, setSearch] = useState("");
  function pick(file: StoredFile): void {
    onPick(file);
    onClose();
  }
  return (
    <Dialog onClose={onClose} title="Attach from the Library">
      <LibrarySearch value={search} onChange={setSearch} />
      <div className="mt-3 h-80 overflow-y-auto">
        <LibraryList search={search}>
          {(file) => (
            <button
              type="button"
              className="flex min-w-0 flex-1 items-center gap-2.5 px-3 py-2 text-left -outline-offset-2"
              onClick={() => pick(file)}
            >
              <FileIcon file={file} />
              <span className="min-w-0 flex-1">
                <span className="block truncate font-medium">{file.name}</span>
                <span className="block truncate text-xs text-muted">{file.task?.title}</span>
              </span>
              <span className="text-xs text-muted">{formatBytes(file.size)}</span>
            </button>
          )}
        </LibraryList>
      </div>
    </Dialog>
  );
}
