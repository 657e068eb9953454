import { MAX_QUOTE } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type ReactNode, useCallback, useEffect, useMemo, useState } from "react";
import { Empty, Input } from "../../ui/index.ts";
import type { Drafts } from "../comments/use-drafts.ts";
import { type FileRef, type Layout, type LineDraft, layOut, placeOf } from "../diff/rows.ts";
import type { OnComment } from "./diff-line.tsx";
import { DiffList } from "./diff-list.tsx";
import { FileList } from "./file-list.tsx";
import type { Patches } from "./use-patches.ts";

interface Props {
  /** Tells it from the other diffs on the wall. */
  label: string;
  files: FileRef[];
  /** Each new object brings the file with its key into view. */
  linked?: { key: string } | null;
  patches: Patches;
  drafts: Drafts<LineDraft>;
  canComment: boolean;
  layout: Layout;
  /** Beside the diff where there is room, and otherwise over it. */
  fileList: "auto" | "open" | "closed";
  onPicked: () => void;
}

export function DiffView({
  label,
  files: all,
  linked,
  patches,
  drafts,
  canComment,
  layout,
  fileList,
  onPicked,
}: Props): ReactNode {
  const [filter, setFilter] = useState("");
  const [collapsed, setCollapsed] = useState<ReadonlySet<string>>(new Set());
  const [target, setTarget] = useState<{ key: string } | null>(null);
  const [current, setCurrent] = useState<string>();

  useEffect(() => {
    if (!linked) return;
    setFilter("");
    setCollapsed((keys) => new Set([...keys].filter((key) => key !== linked.key)));
    setTarget(linked);
  }, [linked]);

  const files = useMemo(
    () => all.filter(({ key }) => key.toLowerCase().includes(filter.trim().toLowerCase())),
    [all, filter],
  );
  // Only where the drafts stand, so that typing in one does not lay out a huge diff again at each key.
  const places = JSON.stringify(drafts.shown.map((draft) => ({ ...draft, text: "" })));
  const rows = useMemo(
    () => layOut({ files, patches: patches.byFile, layout, collapsed, drafts: JSON.parse(places) }),
    [files, patches.byFile, layout, collapsed, places],
  );
  const onComment = useCallback<OnComment>(
    ({ repository: { repository }, file: { path } }, line) =>
      drafts.add({ repository, path, ...placeOf(line), quote: line.text.slice(0, MAX_QUOTE) }),
    [drafts.add],
  );

  function toggle(key: string): void {
    const next = new Set(collapsed);
    if (!next.delete(key)) next.add(key);
    setCollapsed(next);
  }

  return (
    <div className="relative flex min-h-0 flex-1 overflow-hidden">
      <div
        className={clsx(
          "z-20 w-56 shrink-0 flex-col border-r bg-surface @max-3xl:absolute @max-3xl:inset-y-0 @max-3xl:shadow-float",
          { auto: "hidden @3xl:flex", open: "flex", closed: "hidden" }[fileList],
        )}
      >
        <div className="p-2">
          <Input
            type="search"
            aria-label="Filter files"
            placeholder="Filter files"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        </div>
        <FileList
          files={files}
          current={current}
          showRepository={all[0]?.repository !== all.at(-1)?.repository}
          onPick={(key) => {
            if (collapsed.has(key)) toggle(key);
            setTarget({ key });
            onPicked();
          }}
        />
      </div>
      {files.length === 0 ? (
        <Empty title="No changed file matches the filter" />
      ) : (
        <DiffList
          label={label}
          rows={rows}
          target={target}
          drafts={drafts}
          onComment={canComment ? onComment : undefined}
          onToggle={toggle}
          onRetry={patches.retry}
          onShow={(shown) => {
            setCurrent(shown[0]?.key);
            patches.want(shown);
          }}
        />
      )}
    </div>
  );
}
