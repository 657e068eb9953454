import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { inks } from "../../ui/index.ts";
import type { FileRef } from "../diff/rows.ts";
import { Counts, pathLabel, statuses } from "./file-header.tsx";

interface Props {
  files: FileRef[];
  current: string | undefined;
  showRepository: boolean;
  onPick: (key: string) => void;
}

export function FileList({ files, current, showRepository, onPick }: Props): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 28,
    overscan: 6,
  });
  const currentIndex = files.findIndex((ref) => ref.key === current);
  useEffect(() => {
    if (currentIndex >= 0) list.scrollToIndex(currentIndex);
  }, [list, currentIndex]);

  return (
    <nav ref={scroller} aria-label="Changed files" className="min-h-0 flex-1 overflow-y-auto px-1.5">
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const ref = files[index];
          if (!ref) return null;
          const { file, key } = ref;
          const { label, tone } = statuses[file.status];
          const folders = (showRepository ? key : file.path).split("/");
          const name = folders.pop();
          return (
            <button
              key={key}
              type="button"
              title={pathLabel(file)}
              aria-current={key === current || undefined}
              style={{ top: start }}
              className="absolute flex h-7 w-full items-center gap-2 rounded-md px-2 text-left text-xs -outline-offset-2 hover:bg-subtle aria-[current]:bg-hover"
              onClick={() => onPick(key)}
            >
              <span
                role="img"
                aria-label={label}
                className={clsx("w-2.5 shrink-0 font-mono font-semibold", inks[tone])}
              >
                {label[0]}
              </span>
              <span className="min-w-0 flex-1 truncate">
                {name} <span className="text-muted">{folders.join("/")}</span>
              </span>
              {file.uncommitted && (
                <span role="img" aria-label="Uncommitted" className="size-1.5 shrink-0 rounded-full bg-amber-500" />
              )}
              <Counts {...file} />
            </button>
          );
        })}
      </div>
    </nav>
  );
}
