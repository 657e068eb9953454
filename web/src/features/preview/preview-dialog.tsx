import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { lazy, type ReactNode, Suspense } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { formatBytes } from "../../data/format/format.ts";
import { ErrorState, IconButton, Loading, Modal } from "../../ui/index.ts";
import { Details, DownloadLink } from "./details.tsx";
import { FileIcon } from "./file-icon.tsx";
import { formatOf } from "./formats.ts";
import { MediaView } from "./media-view.tsx";
import type { Subject } from "./subject.ts";

const TextView = lazy(async () => ({ default: (await import("./text-view.tsx")).TextView }));
const WorkbookView = lazy(async () => ({ default: (await import("./workbook-view.tsx")).WorkbookView }));

function Contents({ subject }: { subject: Subject }): ReactNode {
  if (subject.kind === "folder") return <Details subject={subject} title="This is a folder" />;
  if (subject.kind === "other") return <Details subject={subject} title="This has no contents to read" />;
  if (subject.size === 0) return <Details subject={subject} title="This file is empty" />;
  const format = formatOf(subject.name);
  switch (format) {
    case "image":
    case "audio":
    case "video":
      return <MediaView subject={subject} format={format} />;
    case "pdf":
      return navigator.pdfViewerEnabled ? (
        <iframe title={subject.name} src={`${subject.url}#navpanes=0`} className="min-h-0 flex-1" />
      ) : (
        <Details subject={subject} title="Your browser has no PDF viewer" />
      );
    case "workbook":
      return <WorkbookView subject={subject} />;
    case "archive":
      return <Details subject={subject} title="This kind of file has no preview" />;
    default:
      return <TextView subject={subject} />;
  }
}

interface Props {
  subject: Subject;
  /** Shown in place of the contents. */
  error?: unknown;
  actions?: ReactNode;
  onClose: () => void;
}

export function PreviewDialog({ subject, error, actions, onClose }: Props): ReactNode {
  return (
    <Modal
      onClose={onClose}
      className="inset-0 m-auto flex max-w-6xl flex-col overflow-hidden sm:inset-6 sm:rounded-xl sm:border"
    >
      <div className="flex shrink-0 items-center gap-2 border-b py-2 pr-2 pl-4">
        <FileIcon file={subject} />
        <div className="ml-1 min-w-0 flex-1">
          <Dialog.Title className="truncate font-medium">{subject.name}</Dialog.Title>
          <p className="truncate text-xs text-muted" title={subject.path}>
            {subject.kind === "file" && `${formatBytes(subject.size)} · `}
            {subject.path}
          </p>
        </div>
        {!error && actions}
        {!error && <DownloadLink subject={subject} size="sm" />}
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <div className="flex min-h-0 flex-1 flex-col bg-surface">
        <ErrorBoundary fallbackRender={({ error }) => <ErrorState error={error} onRetry={() => location.reload()} />}>
          <Suspense fallback={<Loading />}>
            {error ? <ErrorState title="This file cannot be opened" error={error} /> : <Contents subject={subject} />}
          </Suspense>
        </ErrorBoundary>
      </div>
    </Modal>
  );
}
