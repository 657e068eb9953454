import { Download, FileQuestionMark, Folder } from "lucide-react";
import type { ReactNode } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { type ButtonLook, buttonClass, Empty } from "../../ui/index.ts";
import { extensionOf } from "./formats.ts";
import type { Subject } from "./subject.ts";

export function DownloadLink({ subject, ...look }: ButtonLook & { subject: Subject }): ReactNode {
  if (subject.kind === "other") return null;
  return (
    <a href={subject.downloadUrl} download className={buttonClass(look)}>
      <Download aria-hidden className="size-3.5" />
      {subject.kind === "folder" ? "Download as zip" : "Download"}
    </a>
  );
}

/** What stands in for a preview. */
export function Details({ subject, title }: { subject: Subject; title: string }): ReactNode {
  const { name, kind, size, modifiedAt } = subject;
  const facts = {
    Name: name,
    Type: kind === "file" && extensionOf(name).toUpperCase(),
    Size: kind === "file" && `${formatBytes(size)} (${size.toLocaleString("en")} bytes)`,
    Modified: modifiedAt && new Date(modifiedAt).toLocaleString(),
  };
  return (
    <Empty
      icon={kind === "folder" ? Folder : FileQuestionMark}
      title={title}
      action={<DownloadLink subject={subject} variant="primary" />}
    >
      <dl className="mt-2 grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 text-left">
        {Object.entries(facts).map(
          ([term, fact]) =>
            fact && (
              <div key={term} className="contents">
                <dt className="whitespace-nowrap">{term}</dt>
                <dd className="text-fg">{fact}</dd>
              </div>
            ),
        )}
      </dl>
    </Empty>
  );
}

export function PreviewBar({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-2 border-b px-3 py-1.5 text-xs text-muted empty:hidden">
      {children}
    </div>
  );
}
