import { useVirtualizer } from "@tanstack/react-virtual";
import { Ellipsis } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { formatBytes, withVisibleControls } from "../../data/format/format.ts";
import { ErrorState, IconButton, Loading, Menu } from "../../ui/index.ts";
import { FileIcon } from "../preview/file-icon.tsx";
import { type DropHandlers, STORED_PATH, useDrop } from "./uploads/use-drop.ts";
import type { Listing } from "./use-listing.ts";

const ROW_HEIGHT = 32;
const LOAD_AHEAD = 100;

/** The arrow keys go from name to name. Rows beyond the edge are drawn too, and the focus scrolls to them. */
function stepFocus(event: KeyboardEvent<HTMLElement>): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const item = event.currentTarget.closest("li");
  (event.key === "ArrowDown" ? item?.nextElementSibling : item?.previousElementSibling)
    ?.querySelector("button")
    ?.focus();
}

interface RowProps {
  file: { name: string; kind: string; size: number };
  note?: string | null;
  /** The path that dragging it carries. */
  drags?: string;
  drop?: DropHandlers;
  keys?: Record<string, () => void>;
  action?: ReactNode;
  menu?: ReactNode;
  onOpen: () => void;
}

export function FileRow({ file, note, drags, drop = {}, keys, action, menu, onOpen }: RowProps): ReactNode {
  return (
    <div
      className="group flex h-full items-center rounded-md pr-0.5 hover:bg-hover has-data-[state=open]:bg-hover data-over:bg-accent-soft"
      {...useDrop(drop)}
    >
      <button
        type="button"
        title={file.name}
        draggable={drags !== undefined}
        className="flex h-full min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-left -outline-offset-2"
        onDragStart={({ dataTransfer }) => drags && dataTransfer.setData(STORED_PATH, drags)}
        // The second click of a double click would land on whatever the first one put in this place.
        onClick={({ detail }) => detail < 2 && onOpen()}
        onKeyDown={(event) => (keys?.[event.key] ? keys[event.key]?.() : stepFocus(event))}
      >
        <FileIcon file={file} />
        <span className="overflow-hidden text-ellipsis whitespace-pre">{withVisibleControls(file.name)}</span>
        {note && <span className="min-w-0 flex-1 truncate text-xs text-muted">{note}</span>}
      </button>
      {file.kind === "file" && <span className="px-1 text-xs text-muted tabular-nums">{formatBytes(file.size)}</span>}
      <span className="flex group-focus-within:opacity-100 group-hover:opacity-100 pointer-fine:opacity-0">
        {action}
      </span>
      {menu && <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${file.name}`} />}>{menu}</Menu>}
    </div>
  );
}

interface Props<Entry> {
  label: string;
  listing: Listing<Entry>;
  empty: ReactNode;
  children: (entry: Entry) => ReactNode;
}

/** Draws only the rows in view, and asks for the next page as the end comes near. */
export function FileList<Entry extends { path: string }>({ label, listing, empty, children }: Props<Entry>): ReactNode {
  const { entries = [], total, error, loadMore, reload } = listing;
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const rows = list.getVirtualItems();
  const nearEnd = (rows.at(-1)?.index ?? 0) + LOAD_AHEAD >= entries.length;
  useEffect(() => {
    if (nearEnd) loadMore?.();
  }, [nearEnd, loadMore]);

  function body(): ReactNode {
    if (error) return <ErrorState title="This folder cannot be shown" error={error} onRetry={reload} />;
    if (total === undefined) return <Loading />;
    if (entries.length === 0) return empty;
    return (
      <ul aria-label={label} style={{ height: list.getTotalSize() }} className="relative shrink-0">
        {rows.map(({ index, start }) => {
          const entry = entries[index];
          return (
            entry && (
              <li
                key={entry.path}
                aria-posinset={index + 1}
                aria-setsize={total}
                style={{ top: start, height: ROW_HEIGHT }}
                className="absolute inset-x-0"
              >
                {children(entry)}
              </li>
            )
          );
        })}
      </ul>
    );
  }
  return (
    <div ref={scroller} className="flex min-h-0 flex-1 flex-col overflow-y-auto p-1">
      {body()}
    </div>
  );
}
