import { fileApi, type ThreadFile } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { hasStatus, keys, useReply } from "../../data/index.ts";
import { Badge } from "../../ui/index.ts";
import { PreviewDialog } from "./preview-dialog.tsx";
import { storedSubject } from "./subject.ts";

/** Shows the version that it is given, and says so if the file has moved on or is gone. */
export function StoredPreview({ file, onClose }: { file: ThreadFile; onClose: () => void }): ReactNode {
  const { data: now, error } = useReply([...keys.files, "show", file.id], fileApi.show, { file: file.id });
  const earlier = now && now.version > file.version && (
    <Badge tone="warning">
      Version {file.version} of {now.version}
    </Badge>
  );
  return (
    <PreviewDialog
      subject={storedSubject(file)}
      error={hasStatus(error, 404) && "It has been deleted from the stored files."}
      actions={earlier}
      onClose={onClose}
    />
  );
}
