import { type Entry, type ToolCall, toolOutput } from "@deskhand/protocol";
import { clsx } from "clsx";
import { ChevronRight, FileText, Globe, Pencil, Search, Terminal, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import { shortPath } from "../../data/format/format.ts";
import { Output, Spinner } from "../../ui/index.ts";
import { InlineDiff } from "./inline-diff.tsx";

const icons = { execute: Terminal, edit: Pencil, read: FileText, search: Search, fetch: Globe, other: Wrench };

function Status({ status }: { status: ToolCall["status"] }): ReactNode {
  if (status === "completed") return null;
  if (status === "running") {
    return (
      <>
        <Spinner className="mt-px text-accent" />
        <span className="sr-only">Running</span>
      </>
    );
  }
  return (
    <span className={status === "failed" ? "text-danger" : "text-warning"}>
      {status === "failed" ? "Failed" : "Interrupted"}
    </span>
  );
}

export function ToolEntry({ entry }: { entry: Extract<Entry, { kind: "tool" }> }): ReactNode {
  const { title, kind, status, diffs } = entry.tool;
  const output = toolOutput(entry).trimEnd();
  const [chosen, setChosen] = useState<boolean | null>(null);
  const open = chosen ?? (status === "running" || status === "failed" || diffs.length > 0);
  const Icon = icons[kind];
  return (
    <div className="overflow-hidden rounded-lg border bg-subtle">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="relative flex w-full items-start gap-2 px-2.5 py-1.5 text-left text-xs -outline-offset-2 hover:bg-hover"
      >
        <Icon aria-hidden className="mt-px size-3.5 shrink-0 text-muted" />
        <span
          className={clsx(
            "min-w-0 flex-1",
            kind === "execute" && "font-mono",
            open ? "whitespace-pre-wrap wrap-anywhere" : "truncate",
            open && !chosen && "line-clamp-3",
          )}
        >
          {(kind === "execute" ? title : shortPath(title)) || "Tool call"}
        </span>
        <Status status={status} />
        <ChevronRight aria-hidden className={clsx("mt-px size-3.5 shrink-0 text-muted", open && "rotate-90")} />
      </button>
      {open && diffs.map((diff) => <InlineDiff key={diff.path} diff={diff} />)}
      {open && output && (diffs.length === 0 || status === "failed") && (
        <Output label="Output" text={output} className="max-h-52 border-t bg-surface text-muted" />
      )}
      {chosen && !output && diffs.length === 0 && (
        <p className="border-t bg-surface px-2.5 py-1.5 text-xs text-muted">No output.</p>
      )}
    </div>
  );
}
