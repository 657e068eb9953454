import type { Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Ellipsis, ExternalLink, GitFork, type LucideIcon, Maximize2, Minimize2, Minus, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Activity, Allowed, activityOf, Badge, Menu, MenuItem, MenuSeparator, stages } from "../../ui/index.ts";
import { Link, paths, tabFor, useNavigate } from "../../ui/navigation/index.ts";
import { Progress } from "../board/progress.tsx";
import { canFork, ForkDialog } from "../compare/fork-dialog.tsx";
import { KeepButton } from "../compare/keep-button.tsx";
import { type Change, VIEWS, type View } from "../wall-layout/layout.ts";
import { views } from "./views.ts";

/** The type of a dragged panel's data, which is its task's id. */
export const DRAGGED = "application/x-deskhand-panel";

function Tool({
  icon: Icon,
  label,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className="flex size-6 shrink-0 items-center justify-center rounded text-muted -outline-offset-2 hover:bg-hover hover:text-fg aria-pressed:bg-hover aria-pressed:text-fg"
      {...rest}
    >
      <Icon aria-hidden className="size-3.5" />
    </button>
  );
}

interface HeaderProps {
  task: Task;
  view: View;
  maximized: boolean;
  change(change: Change): void;
}

export function PanelHeader({ task, view, maximized, change }: HeaderProps): ReactNode {
  const navigate = useNavigate();
  const { id } = task;
  const [forking, setForking] = useState(false);
  const toggle = () => change({ do: maximized ? "restore" : "maximize", id });
  return (
    <div className="flex h-7.5 shrink-0 items-center gap-px border-b pr-1">
      <h2
        draggable
        onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED, id)}
        onDoubleClick={toggle}
        title={task.title}
        className="flex h-full min-w-0 flex-1 cursor-grab items-center gap-2 pr-1 pl-2.5 font-medium"
      >
        <Activity task={task} dotOnly />
        <span className="truncate">{task.comparison?.label ?? task.title}</span>
        <span className="text-xs font-normal text-muted">#{task.number}</span>
      </h2>
      {/* In a small panel the title has the room until the panel is pointed at or focused. */}
      <div className="flex gap-px @max-md/panel:not-group-focus-within/panel:not-group-hover/panel:pointer-fine:hidden">
        {VIEWS.filter((name) => task.branch !== null || name === "desktop" || name === "thread").map((name) => (
          <Tool
            key={name}
            {...views[name]}
            aria-pressed={name === view}
            onClick={() => change({ do: "show", id, view: name })}
          />
        ))}
        <span className="mx-1 my-1.5 w-px bg-line" />
      </div>
      <Tool icon={maximized ? Minimize2 : Maximize2} label={maximized ? "Restore" : "Maximize"} onClick={toggle} />
      <Menu trigger={<Tool icon={Ellipsis} label="Panel actions" />}>
        <MenuItem icon={ExternalLink} onSelect={() => navigate(paths.task(id))}>
          Open the task
        </MenuItem>
        <Allowed to="work">
          <MenuItem icon={GitFork} disabled={!canFork(task)} onSelect={() => setForking(true)}>
            Fork…
          </MenuItem>
        </Allowed>
        <MenuSeparator />
        <MenuItem icon={Minus} onSelect={() => change({ do: "minimize", id })}>
          Minimize
        </MenuItem>
        <MenuItem icon={X} onSelect={() => change({ do: "remove", id })}>
          Remove from the wall
        </MenuItem>
      </Menu>
      {forking && (
        <ForkDialog
          task={task}
          onClose={() => setForking(false)}
          onForked={(fork) => change({ do: "add", ids: [fork.id], view })}
        />
      )}
    </div>
  );
}

interface FooterProps {
  task: Task;
  change(change: Change): void;
  onAnswer(): void;
}

export function PanelFooter({ task, change, onAnswer }: FooterProps): ReactNode {
  const { needs, checklist } = task;
  const { label, tone, icon: Icon } = stages[task.stage];
  const news = needs?.text ?? task.waiting ?? task.retry?.reason ?? task.latestAction ?? activityOf(task).label;
  const line = clsx(
    "min-w-0 flex-1 truncate text-left leading-6",
    needs ? "font-medium text-warning hover:underline" : "text-muted",
  );
  return (
    <div className="flex h-6.5 shrink-0 items-center gap-2 border-t pr-2 pl-1 text-xs">
      <Badge tone={tone} className="h-4.5!" icon={Icon}>
        {label}
      </Badge>
      {needs?.kind === "question" || needs?.kind === "reply" ? (
        <button type="button" title={news} className={line} onClick={onAnswer}>
          {news}
        </button>
      ) : needs ? (
        <Link href={paths.task(task.id, tabFor(needs))} title={news} className={line}>
          {news}
        </Link>
      ) : (
        <p title={news} className={line}>
          {news}
        </p>
      )}
      {checklist && <Progress checklist={checklist} className="w-18 shrink-0" />}
      {task.comparison && (
        <KeepButton
          task={task}
          onKept={(cancelled) => {
            for (const { id } of cancelled) change({ do: "remove", id });
          }}
        />
      )}
    </div>
  );
}
