import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
} from "react";
import { ScrollRegion } from "../../ui/index.ts";
import type { FileRef, Row } from "../diff/rows.ts";
import { DiffRow, estimateHeight, type RowActions } from "./diff-row.tsx";
import { FileHeader } from "./file-header.tsx";

interface Props extends RowActions {
  label: string;
  rows: Row[];
  /** Each new object scrolls to the row with its key. */
  target: { key: string } | null;
  /** The files with rows on or near the screen, starting with the one at the top. */
  onShow: (files: FileRef[]) => void;
}

/** j and k walk the lines' comment buttons, which would be too many stops for Tab. */
function walkLines(event: KeyboardEvent<HTMLElement>): void {
  const by = { j: 1, k: -1 }[event.key];
  if (!by || event.ctrlKey || event.metaKey || event.target instanceof HTMLTextAreaElement) return;
  event.preventDefault();
  const gutters = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-gutter]")];
  const at = gutters.indexOf(event.target as HTMLElement);
  const top = event.currentTarget.getBoundingClientRect().top + 36;
  const next = at < 0 ? gutters.find((gutter) => gutter.getBoundingClientRect().top >= top) : gutters[at + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

export function DiffList({ label, rows, target, onShow, ...actions }: Props): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => estimateHeight(rows[index]),
    overscan: 15,
  });
  const items = list.getVirtualItems();
  const offset = list.scrollOffset ?? 0;
  const visible = items.filter((item) => item.end > offset + 1);
  const top = rows[visible[0]?.index ?? 0];

  const files = [...new Set([...visible, ...items].flatMap((item) => rows[item.index]?.ref ?? []))];
  const shown = useRef<FileRef[]>([]);
  useEffect(() => {
    if (files.length === shown.current.length && files.every((ref, index) => ref === shown.current[index])) return;
    shown.current = files;
    onShow(files);
  });

  // A patch that loads above the reader is seldom as tall as its placeholder, so the row being read is held in place.
  const anchor = useRef<{ rows: Row[]; key: string; start: number }>(null);
  useLayoutEffect(() => {
    const held = anchor.current;
    if (held && held.rows !== rows && scroller.current && scroller.current.scrollTop > 0) {
      const moved = list.measurementsCache[rows.findIndex((row) => row.key === held.key)];
      if (moved && moved.start !== held.start) {
        scroller.current.scrollTop += moved.start - held.start;
        anchor.current = { rows, key: held.key, start: moved.start };
        return;
      }
    }
    const item = visible.find(({ index }) => rows[index]?.kind !== "loading");
    anchor.current = item ? { rows, key: String(item.key), start: item.start } : null;
  });

  const scrollTo = useEffectEvent((key: string) => {
    const item = list.measurementsCache[rows.findIndex((row) => row.key === key)];
    if (item) scroller.current?.scrollTo({ top: item.start });
  });
  useEffect(() => {
    if (target) scrollTo(target.key);
  }, [target]);

  function collapseTop(key: string): void {
    scrollTo(key);
    anchor.current = null;
    actions.onToggle(key);
  }

  return (
    <ScrollRegion
      ref={scroller}
      aria-label={label}
      aria-keyshortcuts="j k"
      onKeyDown={walkLines}
      className="@container -mt-px min-w-0 flex-1 scroll-pt-9 overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
    >
      <div className="sticky top-0 z-10 h-0">
        {top && top.kind !== "file" && top.kind !== "repository" && (
          <FileHeader file={top.ref.file} collapsed={false} onToggle={() => collapseTop(top.ref.key)} />
        )}
      </div>
      <div className="relative" style={{ height: list.getTotalSize() }}>
        <div className="absolute w-full" style={{ top: items[0]?.start ?? 0 }}>
          {items.map(({ index, key }) => {
            const row = rows[index];
            return (
              <div key={key} ref={list.measureElement} data-index={index}>
                {row && <DiffRow row={row} {...actions} />}
              </div>
            );
          })}
        </div>
      </div>
    </ScrollRegion>
  );
}
