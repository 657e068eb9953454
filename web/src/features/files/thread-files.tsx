import type { ThreadFile } from "@deskhand/protocol";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { Button, buttonClass } from "../../ui/index.ts";
import { FileIcon } from "../preview/file-icon.tsx";
import { formatOf } from "../preview/formats.ts";
import { StoredPreview } from "../preview/stored-preview.tsx";
import { storedSubject } from "../preview/subject.ts";
import { useCurrentFile } from "./use-current-file.ts";

const MAX_THUMBNAIL_BYTES = 5 * 1024 ** 2;
const ATTACHMENTS_SHOWN = 6;

export function Thumbnail({ file }: { file: ThreadFile }): ReactNode {
  const [failed, setFailed] = useState(false);
  const pictured =
    !failed && file.kind === "file" && formatOf(file.name) === "image" && file.size <= MAX_THUMBNAIL_BYTES;
  return (
    <span className="flex size-9 shrink-0 items-center justify-center overflow-hidden rounded-md border bg-subtle">
      {pictured ? (
        <img
          alt=""
          loading="lazy"
          src={storedSubject(file).url}
          onError={() => setFailed(true)}
          className="size-full object-cover"
        />
      ) : (
        <FileIcon file={file} />
      )}
    </span>
  );
}

export function DownloadIcon({ file }: { file: ThreadFile }): ReactNode {
  return (
    <a
      href={storedSubject(file).downloadUrl}
      download
      title="Download"
      aria-label={`Download ${file.name}`}
      className={buttonClass({ variant: "ghost", size: "sm" })}
    >
      <Download aria-hidden className="size-4" />
    </a>
  );
}

export function OutputCard({ file: named }: { file: ThreadFile }): ReactNode {
  const [open, setOpen] = useState(false);
  const file = useCurrentFile(named);
  if (file.gone) {
    return (
      <div className="my-1 rounded-lg border border-dashed px-3 py-2 text-muted">
        <span className="block truncate font-medium">{file.name}</span>
        <span className="block text-xs">This output has been deleted.</span>
      </div>
    );
  }
  return (
    <div className="my-1 flex items-center rounded-lg border bg-raised pr-1.5 shadow-xs hover:border-line-strong">
      <button
        type="button"
        aria-label={`Preview ${file.name}`}
        title={file.path}
        className="flex min-w-0 flex-1 items-center gap-2.5 rounded-lg p-2 text-left"
        onClick={() => setOpen(true)}
      >
        <Thumbnail file={file} />
        <span className="min-w-0">
          <span className="block truncate font-medium">{file.name}</span>
          <span className="block truncate text-xs text-muted">
            Output · {formatBytes(file.size)}
            {file.version > 1 && ` · version ${file.version}`}
          </span>
        </span>
      </button>
      <DownloadIcon file={file} />
      {open && <StoredPreview file={file} onClose={() => setOpen(false)} />}
    </div>
  );
}

function Attachment({ file: named, onOpen }: { file: ThreadFile; onOpen(file: ThreadFile): void }): ReactNode {
  const file = useCurrentFile(named);
  return (
    <Button size="sm" title={file.path} className="max-w-full" disabled={file.gone} onClick={() => onOpen(file)}>
      <FileIcon file={file} />
      <span className="truncate font-normal">{file.name}</span>
      {file.gone && <span className="font-normal">(deleted)</span>}
    </Button>
  );
}

export function MessageFiles({ files }: { files: ThreadFile[] }): ReactNode {
  const [open, setOpen] = useState<ThreadFile | null>(null);
  const [shown, setShown] = useState(ATTACHMENTS_SHOWN);
  return (
    <div className="mt-2 flex flex-wrap gap-1.5">
      {files.slice(0, shown).map((file) => (
        <Attachment key={file.id} file={file} onOpen={setOpen} />
      ))}
      {files.length > shown && (
        <Button size="sm" variant="ghost" onClick={() => setShown(files.length)}>
          and {files.length - shown} more
        </Button>
      )}
      {open && <StoredPreview file={open} onClose={() => setOpen(null)} />}
    </div>
  );
}
