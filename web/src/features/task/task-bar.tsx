import type { Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useAllowed } from "../../data/index.ts";
import { segment, segments } from "../../ui/index.ts";
import { Link, paths, type TaskTab, useNavigate } from "../../ui/navigation/index.ts";
import { useShortcuts } from "../../ui/use-shortcuts.ts";
import { type Pane, viewsOf } from "./views.ts";

/** Binds each pane's key. They also work while the bar is put away. */
export function usePaneKeys(task: Task): void {
  const navigate = useNavigate();
  const keyed = viewsOf(task, useAllowed("work"))
    .flatMap(({ panes }) => panes)
    .filter(({ key }) => key);
  useShortcuts(Object.fromEntries(keyed.map((pane) => [pane.key, () => navigate(paths.task(task.id, pane.tab))])));
}

function PaneLink({ task, pane, current }: { task: Task; pane: Pane; current: boolean }): ReactNode {
  const note = pane.note?.(task);
  const key = pane.key?.toUpperCase();
  return (
    <Link
      href={paths.task(task.id, pane.tab)}
      title={key && `${pane.label} (${key})`}
      aria-keyshortcuts={key}
      aria-current={current ? "page" : undefined}
      data-state={current ? "on" : "off"}
      className={`${segment} flex-1 justify-center`}
    >
      {pane.label} {note && <span className="font-normal tabular-nums">{note}</span>}
    </Link>
  );
}

/** The task's views, and the panes of the open one. Where they do not fit on one line they take two, and never scroll. */
export function TaskBar({ task, tab }: { task: Task; tab: TaskTab }): ReactNode {
  const views = viewsOf(task, useAllowed("work"));
  const open = views.find(({ panes }) => panes.some((pane) => pane.tab === tab));
  return (
    <div className="@container shrink-0 border-b">
      <div className="flex flex-wrap items-center justify-between gap-x-3 px-2">
        <nav aria-label="Views of the task" className="flex h-[calc(2.5rem-1px)] @max-lg:w-full">
          {views.map((view) => (
            <Link
              key={view.label}
              href={paths.task(task.id, view === open ? tab : view.opensOn)}
              aria-current={view === open ? "true" : undefined}
              className="flex flex-auto items-center justify-center gap-1.5 border-y-2 border-transparent px-2.5 font-medium text-muted -outline-offset-2 hover:text-fg aria-[current]:border-b-accent aria-[current]:text-fg @max-xs:px-1"
            >
              <view.icon aria-hidden className="size-3.5 shrink-0 @max-xs:hidden" />
              {view.label}
            </Link>
          ))}
        </nav>
        {open && open.panes.length > 1 && (
          <nav aria-label={open.label} className={`${segments} my-1 flex @max-lg:my-1.5 @max-lg:w-full`}>
            {open.panes.map((pane) => (
              <PaneLink key={pane.tab} task={task} pane={pane} current={pane.tab === tab} />
            ))}
          </nav>
        )}
      </div>
    </div>
  );
}
