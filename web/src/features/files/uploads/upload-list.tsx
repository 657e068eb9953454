import { plural } from "@deskhand/protocol";
import { clsx } from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { formatBytes } from "../../../data/format/format.ts";
import { messageOf } from "../../../data/index.ts";
import { Banner, Button, IconButton } from "../../../ui/index.ts";
import { useProgress } from "./provider.tsx";
import type { UploadQueue } from "./upload-queue.ts";

const FAILURES_SHOWN = 3;

export function UploadList({ queue, className }: { queue: UploadQueue; className?: string }): ReactNode {
  const { sending, waiting, failed } = useProgress(queue);
  if (sending.length + failed.length === 0) return null;
  return (
    <div className={clsx("shrink-0 space-y-1", className)}>
      {sending.map((upload) => (
        <div key={upload.id} className="flex items-center gap-2 pl-1 text-xs">
          <div className="min-w-0 flex-1">
            <p className="flex justify-between gap-2">
              <span className="truncate">{upload.name}</span>
              <span className="shrink-0 text-muted tabular-nums">
                {formatBytes(upload.sent)} of {formatBytes(upload.size)}
              </span>
            </p>
            <progress
              aria-label={`Uploading ${upload.name}`}
              value={upload.sent}
              max={upload.size || 1}
              className="mt-1 block h-1 w-full appearance-none overflow-hidden rounded-full bg-hover [&::-moz-progress-bar]:bg-accent [&::-webkit-progress-bar]:bg-hover [&::-webkit-progress-value]:bg-accent"
            />
          </div>
          <IconButton icon={X} label={`Cancel ${upload.name}`} onClick={() => queue.cancel(upload)} />
        </div>
      ))}
      {waiting > 0 && (
        <div className="flex items-center justify-between pl-1 text-xs text-muted">
          {plural(waiting, "more file")} to go
          <Button size="sm" variant="ghost" onClick={() => queue.cancelAll()}>
            Cancel all
          </Button>
        </div>
      )}
      {failed.length > 0 && (
        <Banner
          tone="danger"
          actions={
            <>
              <Button size="sm" variant="ghost" onClick={() => queue.dismissFailed()}>
                Dismiss
              </Button>
              <Button size="sm" onClick={() => queue.retryFailed()}>
                Try again
              </Button>
            </>
          }
        >
          <p className="font-medium">{plural(failed.length, "file was", "files were")} not uploaded</p>
          {failed.slice(0, FAILURES_SHOWN).map(({ id, name, error }) => (
            <p key={id} className="text-xs">
              {name}: {messageOf(error)}
            </p>
          ))}
        </Banner>
      )}
    </div>
  );
}
