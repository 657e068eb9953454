import { FolderGit2 } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../../data/index.ts";
import { Badge, Button, Spinner } from "../../ui/index.ts";
import { DraftCard } from "../comments/draft-card.tsx";
import type { Drafts } from "../comments/use-drafts.ts";
import type { LineDraft, Row } from "../diff/rows.ts";
import { LineCard } from "../opinion/comment-card.tsx";
import { DiffLine, type OnComment } from "./diff-line.tsx";
import { FileHeader } from "./file-header.tsx";
import { LineDiscussion } from "./line-discussion.tsx";

export interface RowActions {
  drafts: Drafts<LineDraft>;
  onComment: OnComment | undefined;
  onToggle: (key: string) => void;
  onRetry: () => void;
}

const LINE_HEIGHT = 20;
const MAX_PLACEHOLDER_LINES = 300;

export function estimateHeight(row: Row | undefined): number {
  if (!row || row.kind === "line" || row.kind === "pair") return LINE_HEIGHT;
  if (row.kind !== "loading") return { repository: 40, file: 36, hunk: 24, note: 44, failed: 52, draft: 90 }[row.kind];
  return 24 + LINE_HEIGHT * Math.min(MAX_PLACEHOLDER_LINES, row.ref.file.additions + row.ref.file.deletions);
}

export function DiffRow({ row, drafts, onComment, onToggle, onRetry }: RowActions & { row: Row }): ReactNode {
  const { ref } = row;
  switch (row.kind) {
    case "repository":
      return (
        <div className="flex h-10 items-center gap-2 border-t px-3">
          <FolderGit2 aria-hidden className="size-4 text-muted" />
          <h2 className="font-semibold">{ref.repository.repository}</h2>
          <span className="truncate text-xs text-muted">into {ref.repository.baseBranch}</span>
        </div>
      );
    case "file":
      return <FileHeader file={ref.file} collapsed={row.collapsed} onToggle={() => onToggle(ref.key)} />;
    case "loading":
      return (
        <div className="flex items-start gap-2 px-4 pt-1 text-xs text-muted" style={{ height: estimateHeight(row) }}>
          <Spinner /> Loading the diff…
        </div>
      );
    case "failed":
      return (
        <div className="flex items-center gap-3 px-4 py-3 text-danger">
          {messageOf(row.error)}
          <Button size="sm" onClick={onRetry}>
            Try again
          </Button>
        </div>
      );
    case "note":
      return <p className="px-4 py-3 text-muted">{row.text}</p>;
    case "hunk":
      return <div className="truncate bg-accent-soft px-4 font-mono text-xs/6 text-muted">{row.header}</div>;
    case "line":
      return <DiffLine file={ref} cell={row.cell} onComment={onComment} />;
    case "pair":
      return (
        <div className="flex">
          <DiffLine file={ref} cell={row.old} side="old" onComment={onComment} />
          <DiffLine file={ref} cell={row.new} side="new" onComment={onComment} />
        </div>
      );
    case "draft":
      return (
        <div className="border-y bg-subtle p-2.5">
          <div className="max-w-2xl">
            {row.draft.ofDiscussion ? (
              <LineDiscussion {...row.draft.ofDiscussion} outdated={row.outdated} />
            ) : row.draft.ofOpinion ? (
              <LineCard {...row.draft.ofOpinion} outdated={row.outdated} />
            ) : (
              <DraftCard draft={drafts.all.find(({ id }) => id === row.draft.id) ?? row.draft} drafts={drafts}>
                <Badge tone={row.outdated ? "warning" : "accent"}>{row.outdated ? "Its line is gone" : "Draft"}</Badge>
                {row.outdated && <code className="truncate">{row.draft.quote}</code>}
              </DraftCard>
            )}
          </div>
        </div>
      );
  }
}
