import type { Entry } from "@deskhand/protocol";
import { clsx } from "clsx";
import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import { memo, type ReactNode } from "react";
import { ScreenshotCard } from "../files/screenshot-card.tsx";
import { OutputCard } from "../files/thread-files.tsx";
import { WebEntry } from "../network/web-entry.tsx";
import { LongText, MAX_MARKDOWN } from "./long-text.tsx";
import { MessageEntry } from "./message-entry.tsx";
import { PermissionEntry } from "./permission.tsx";
import { QuestionEntry } from "./question-entry.tsx";
import { ToolEntry } from "./tool-entry.tsx";

const notices = {
  info: { icon: Info, className: "text-muted" },
  warning: { icon: TriangleAlert, className: "rounded-lg bg-warning-soft px-2.5 py-2 text-warning" },
  error: { icon: CircleAlert, className: "rounded-lg bg-danger-soft px-2.5 py-2 text-danger" },
};

function Notice({ entry }: { entry: Extract<Entry, { kind: "notice" }> }): ReactNode {
  const { icon: Icon, className } = notices[entry.level];
  return (
    <div className={clsx("flex gap-2 text-xs", className)}>
      <Icon aria-hidden className="mt-px size-3.5 shrink-0" />
      <div className="min-w-0">
        <LongText text={entry.text} characters={600} lines={8} />
      </div>
    </div>
  );
}

export const EntryView = memo(function EntryView({ taskId, entry }: { taskId: string; entry: Entry }): ReactNode {
  switch (entry.kind) {
    case "message":
      return <MessageEntry taskId={taskId} entry={entry} />;
    case "reply":
      return (
        <div className="py-0.5">
          <LongText markdown text={entry.text} characters={MAX_MARKDOWN} lines={400} />
        </div>
      );
    case "thought":
      return (
        <div className="border-l-2 pl-2.5 text-xs text-muted">
          <p className="font-medium">Thinking</p>
          <LongText text={entry.text} characters={240} lines={3} />
        </div>
      );
    case "tool":
      return <ToolEntry entry={entry} />;
    case "question":
      return <QuestionEntry taskId={taskId} entry={entry} />;
    case "web":
      return <WebEntry taskId={taskId} entry={entry} />;
    case "permission":
      return <PermissionEntry taskId={taskId} entry={entry} />;
    case "output":
      return entry.screenshot ? <ScreenshotCard file={entry.file} /> : <OutputCard file={entry.file} />;
    case "notice":
      return <Notice entry={entry} />;
  }
});
