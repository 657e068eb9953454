import { plural, type ToolCall } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { diffLines } from "./diff-lines.ts";

const FIRST_LINES = 16;
const MORE_LINES = 300;
const MAX_LINE_LENGTH = 500;
const tints = { "+": "bg-success-soft", "-": "bg-danger-soft", " ": "text-muted", gap: "bg-subtle text-muted" };

export function InlineDiff({ diff: { path, before, after } }: { diff: ToolCall["diffs"][number] }): ReactNode {
  const lines = useMemo(() => diffLines(before ?? "", after), [before, after]);
  const [shown, setShown] = useState(FIRST_LINES);
  const count = (wanted: string): number => lines.filter(({ sign }) => sign === wanted).length;
  return (
    <div className="border-t bg-surface font-mono text-[11px]/4.5">
      <p className="flex gap-2 px-2.5 py-1 text-muted">
        <span className="mr-auto truncate" title={path}>
          {path.split("/").at(-1)}
        </span>
        <span className="text-success">+{count("+")}</span>
        <span className="text-danger">−{count("-")}</span>
      </p>
      {lines.slice(0, shown).map(({ sign, text }, index) => (
        <p key={index} className={clsx("flex pr-2", tints[sign])}>
          <span className="w-6 shrink-0 text-center text-muted select-none">{sign === "gap" ? "⋯" : sign}</span>
          <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">
            {text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text}
          </span>
        </p>
      ))}
      {lines.length > shown && (
        <button
          type="button"
          className="w-full py-1 font-sans text-xs font-medium text-accent -outline-offset-2"
          onClick={() => setShown(shown + MORE_LINES)}
        >
          Show {plural(Math.min(MORE_LINES, lines.length - shown), "more line")}
        </button>
      )}
    </div>
  );
}
