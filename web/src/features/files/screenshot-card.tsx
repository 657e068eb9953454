import type { ThreadFile } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { StoredPreview } from "../preview/stored-preview.tsx";
import { storedSubject } from "../preview/subject.ts";
import { OutputCard } from "./thread-files.tsx";
import { useCurrentFile } from "./use-current-file.ts";

export function ScreenshotCard({ file: named }: { file: ThreadFile }): ReactNode {
  const [open, setOpen] = useState(false);
  const [failed, setFailed] = useState(false);
  const file = useCurrentFile(named);
  if (file.gone || failed) return <OutputCard file={named} />;
  return (
    <>
      {/* Its height is fixed, so that the thread does not move when the picture arrives. */}
      <button
        type="button"
        title={file.path}
        className="my-1 block h-56 w-full overflow-hidden rounded-lg border bg-subtle hover:border-line-strong"
        onClick={() => setOpen(true)}
      >
        <img
          alt={`Screenshot ${file.name}`}
          loading="lazy"
          src={storedSubject(file).url}
          onError={() => setFailed(true)}
          className="size-full object-scale-down"
        />
      </button>
      {open && <StoredPreview file={file} onClose={() => setOpen(false)} />}
    </>
  );
}
