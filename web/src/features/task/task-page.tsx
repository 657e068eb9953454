"use client";

import { isQuickTasks, type Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { SearchX } from "lucide-react";
import { useSelectedLayoutSegment } from "next/navigation";
import type { ReactNode } from "react";
import { useProject, useTask } from "../../data/index.ts";
import { Empty, LinkButton, PageHeader, Pending, StageBadge } from "../../ui/index.ts";
import { paths, type TaskTab, useMaximized, usePlace } from "../../ui/navigation/index.ts";
import { StartedBy } from "../automations/started-by.tsx";
import { PeopleButton } from "../task-people/people-button.tsx";
import { useWatchers } from "../task-people/use-watchers.ts";
import { Watchers } from "../task-people/watchers.tsx";
import { PlayheadProvider } from "../timeline/playhead.tsx";
import { BranchLine } from "./branch-line.tsx";
import { TaskBanners } from "./task-banners.tsx";
import { TaskBar, usePaneKeys } from "./task-bar.tsx";
import { TaskMenu } from "./task-menu.tsx";
import { ShownTask } from "./task-tab.tsx";
import { ThreadPane } from "./thread-pane.tsx";

function TaskView({ task, children }: { task: Task; children: ReactNode }): ReactNode {
  const tab = (useSelectedLayoutSegment() ?? "desktop") as TaskTab;
  const project = useProject(task.projectId).data;
  const onDesktop = tab === "desktop";
  const maximized = useMaximized()[0] && onDesktop;
  const watchers = useWatchers(task.id);
  usePaneKeys(task);
  return (
    <PlayheadProvider>
      {!maximized && (
        <PageHeader
          title={task.title}
          parent={
            project && !isQuickTasks(project.id) ? { label: project.name, href: paths.project(project.id) } : undefined
          }
          subtitle={
            <>
              <StageBadge task={task} />
              <StartedBy task={task} />
              {task.branch && <BranchLine task={task} />}
            </>
          }
        >
          <Watchers people={watchers} />
          <PeopleButton task={task} />
          <TaskMenu task={task} />
        </PageHeader>
      )}
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <div className={clsx("flex min-w-0 flex-col", onDesktop && !maximized ? "lg:flex-1" : "min-h-0 flex-1")}>
          {!maximized && <TaskBar task={task} tab={tab} />}
          {!maximized && <TaskBanners task={task} tab={tab} />}
          <ShownTask value={task}>{children}</ShownTask>
        </div>
        {!maximized && <ThreadPane task={task} className={clsx(!onDesktop && "max-lg:hidden")} />}
      </div>
    </PlayheadProvider>
  );
}

export function TaskPage({ children }: { children: ReactNode }): ReactNode {
  const { data: task, error, refetch } = useTask(usePlace().taskId);
  if (task) return <TaskView task={task}>{children}</TaskView>;
  return (
    <>
      <PageHeader title="Task" />
      {task === null && (
        <Empty icon={SearchX} title="There is no such task" action={<LinkButton href={paths.home}>Go home</LinkButton>}>
          It may have been deleted.
        </Empty>
      )}
      {task === undefined && <Pending error={error} onRetry={refetch} />}
    </>
  );
}
