import { BUILT_IN_PROJECT, isQuickTasks } from "@deskhand/protocol";
import { House, Inbox, Keyboard, LayoutGrid, Library, Plus, Search, Settings } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { isLive, isUnderWay, useNeedCount, useProjects, useTasks } from "../../../data/index.ts";
import { AccountMenu } from "../../../features/account/account-menu.tsx";
import { ProjectMark } from "../../../features/projects/project-mark.tsx";
import { Activity, Allowed, Badge, IconButton, Kbd } from "../../../ui/index.ts";
import { Logo } from "../../../ui/logo.tsx";
import { Link, paths, usePlace } from "../../../ui/navigation/index.ts";
import { useOpenOverlay } from "../../../ui/overlay.ts";
import { modifierKey } from "../../../ui/use-shortcuts.ts";

/** Finished quick tasks are listed only among this many of the newest. Every live task is listed.  */
const NEWEST = 8;
const row =
  "flex h-7.5 w-full min-w-0 items-center gap-2 rounded-md px-2 text-muted -outline-offset-2 hover:bg-hover hover:text-fg aria-[current]:bg-hover aria-[current]:text-fg";

export function Sidebar({ onNavigate }: { onNavigate?: () => void }): ReactNode {
  const path = usePathname();
  const place = usePlace();
  const open = useOpenOverlay();
  const own = useProjects().data;
  const tasks = useTasks().data?.filter(isUnderWay) ?? [];
  const waiting = useNeedCount();
  const quick = tasks.find(({ projectId }) => isQuickTasks(projectId));
  const projects = own && quick ? [...own, { ...BUILT_IN_PROJECT, id: quick.projectId }] : own;
  const item = (href: string, current = href === path) => ({
    href,
    className: row,
    onClick: onNavigate,
    "aria-current": current ? ("page" as const) : undefined,
  });
  return (
    <nav aria-label="Main" className="flex w-56 shrink-0 flex-col bg-canvas">
      <p className="flex h-12 shrink-0 items-center gap-2 px-3.5 font-semibold tracking-tight">
        <Logo size={20} />
        Deskhand
      </p>
      <div className="space-y-px px-2">
        <button type="button" className={row} onClick={() => open("palette")}>
          <Search aria-hidden className="size-4" />
          <span className="mr-auto">Search</span>
          <Kbd>{modifierKey()} K</Kbd>
        </button>
        <Link {...item(paths.home)}>
          <House aria-hidden className="size-4" />
          Home
        </Link>
        <Link {...item(paths.needs)}>
          <Inbox aria-hidden className="size-4" />
          <span className="mr-auto">Needs you</span>
          {waiting > 0 && <Badge tone="warning">{waiting}</Badge>}
        </Link>
        <Link {...item(paths.wall())}>
          <LayoutGrid aria-hidden className="size-4" />
          Wall
        </Link>
        <Link {...item(paths.library)}>
          <Library aria-hidden className="size-4" />
          Library
        </Link>
      </div>
      <div className="mt-3 flex items-center justify-between pr-2 pl-4 text-xs font-medium text-muted">
        Projects
        <Allowed to="administer">
          <IconButton icon={Plus} label="New project" onClick={() => open("new-project")} />
        </Allowed>
      </div>
      <ul className="min-h-0 flex-1 space-y-px overflow-y-auto px-2">
        {projects?.length === 0 && <li className="px-2 py-1 text-muted">None yet</li>}
        {projects?.map(({ id, name }) => (
          <li key={id} className="space-y-px">
            <Link {...item(paths.project(id), place.projectId === id)}>
              <ProjectMark name={name} />
              <span className="truncate font-medium text-fg">{name}</span>
            </Link>
            {tasks
              .filter(({ projectId }) => projectId === id)
              .filter((task, index) => index < NEWEST || isLive(task))
              .map((task) => (
                <Link key={task.id} title={task.title} {...item(paths.task(task.id), place.taskId === task.id)}>
                  <span className="flex w-4 shrink-0 justify-center">
                    <Activity task={task} dotOnly />
                  </span>
                  <span className="truncate">{task.title}</span>
                </Link>
              ))}
          </li>
        ))}
      </ul>
      <div className="flex items-center gap-1 p-2">
        <Link {...item(paths.settings)}>
          <Settings aria-hidden className="size-4" />
          Settings
        </Link>
        <AccountMenu onNavigate={onNavigate} />
        <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => open("shortcuts")} />
      </div>
    </nav>
  );
}
