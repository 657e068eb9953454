import type { DiffLine as Line, Side } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Plus } from "lucide-react";
import { memo, type ReactNode } from "react";
import { CodeLine, tints } from "../diff/code-line.tsx";
import { type Cell, type FileRef, placeOf } from "../diff/rows.ts";
import { LineOrigin } from "./line-origin.tsx";

export type OnComment = (file: FileRef, line: Line) => void;

interface Props {
  file: FileRef;
  cell: Cell | undefined;
  /** In the split view, which half this is. */
  side?: Side;
  onComment: OnComment | undefined;
}

function useHighlighter(path: string) {
  return useQuery({
    queryKey: ["highlighter", path],
    queryFn: async () => (await import("../diff/highlight.ts")).highlighterFor(path),
  }).data;
}

export const DiffLine = memo(function DiffLine({ file, cell, side, onComment }: Props): ReactNode {
  const highlight = useHighlighter(file.file.path);
  const half = side && clsx("w-1/2", side === "new" && "border-l");
  if (!cell) return <div className={clsx("bg-subtle", half)} />;
  const { line, partner, hunk, index } = cell;
  const place = placeOf(line);
  const gutter = "relative flex shrink-0 items-start text-right text-muted select-none";
  const numbers = (side ? [side] : (["old", "new"] as const)).map((each) => (
    <span key={each} className={clsx("w-11", !side && each !== place.side && "@max-lg:hidden")}>
      {line[each]}
    </span>
  ));
  return (
    <div className={clsx("group relative flex min-w-0 font-mono text-xs/5", half ?? "w-full", tints[line.kind])}>
      {onComment ? (
        <button
          type="button"
          data-gutter
          tabIndex={-1}
          aria-label={`Comment on ${place.side === "old" ? "removed " : ""}line ${place.line} of ${file.file.path}`}
          className={clsx(gutter, "-outline-offset-2")}
          onClick={() => onComment(file, line)}
        >
          {numbers}
          <Plus
            aria-hidden
            className="absolute top-0.5 -right-4.5 hidden size-4 rounded bg-accent-solid text-white group-focus-within:block group-hover:block"
          />
        </button>
      ) : (
        <span className={gutter}>{numbers}</span>
      )}
      <CodeLine line={line} partner={partner} tokens={highlight?.(hunk, index)} />
      {line.kind === "added" && <LineOrigin file={file} line={place.line} />}
    </div>
  );
});
