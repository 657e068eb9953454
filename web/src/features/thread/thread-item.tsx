import type { Entry } from "@deskhand/protocol";
import { clsx } from "clsx";
import type { MouseEvent, ReactNode } from "react";
import { formatClock } from "../../data/format/format.ts";
import { Link, paths } from "../../ui/navigation/index.ts";
import type { Moments } from "./use-moment.ts";

/** These have a use of their own for a click. Opening a tool call goes well with showing its moment. */
const CONTROLS = "a, button:not([aria-expanded]), [aria-haspopup], input, textarea, select, label";

interface Props {
  taskId: string;
  entry: Entry;
  /** A thread that has no timeline beside it has none. */
  moments: Moments | undefined;
  children: ReactNode;
}

/** An entry's place in the thread. Its margin is a link to its moment, and marks the entry that the playhead is at. */
export function ThreadItem({ taskId, entry, moments, children }: Props): ReactNode {
  const at = Date.parse(entry.createdAt);
  const current = moments?.seq === entry.seq;

  function onClick({ target, currentTarget }: MouseEvent): void {
    // A dialog's clicks bubble here too.
    if (!(target instanceof Element) || !currentTarget.contains(target) || target.closest(CONTROLS)) return;
    // Whoever opens a call that is still running means to watch it.
    const running = entry.kind === "tool" && entry.tool.status === "running";
    if (getSelection()?.isCollapsed !== false && !(running && moments?.seq === null)) moments?.pick?.(at, entry.seq);
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the link in its margin is the keyboard's way
    <article
      data-seq={entry.seq}
      aria-current={current ? "time" : undefined}
      onClick={onClick}
      className="group/item relative"
    >
      {moments && (
        <Link
          href={paths.moment(taskId, at, entry.seq)}
          title={`Go to ${formatClock(at)}`}
          className={clsx(
            "absolute inset-y-0 -left-3 w-3 -outline-offset-2 before:absolute before:inset-y-0 before:left-1 before:w-[3px] before:rounded-full",
            current ? "before:bg-accent" : "group-hover/item:before:bg-line-strong hover:before:bg-accent!",
          )}
        />
      )}
      {children}
    </article>
  );
}
