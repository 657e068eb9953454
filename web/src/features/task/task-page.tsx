import { BUILT_IN_PROJECT, type Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { SearchX } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { useProject, useTask } from "../../data/index.ts";
import { buttonClass, Empty, ErrorState, Loading, PageHeader, StageBadge } from "../../ui/index.ts";
import { Link, navigate, paths, type TaskTab, useMaximized } from "../../ui/navigation/index.ts";
import { useShortcuts } from "../../ui/use-shortcuts.ts";
import { DesktopTab } from "./desktop-tab.tsx";
import { TaskBanners } from "./task-banners.tsx";
import { TaskBar } from "./task-bar.tsx";
import { TaskMenu } from "./task-menu.tsx";
import { ThreadPane } from "./thread-pane.tsx";

const views = {
  desktop: DesktopTab,
  terminal: lazy(async () => ({ default: (await import("../terminal/terminal-tab.tsx")).TerminalTab })),
  files: lazy(async () => ({ default: (await import("../files/files-tab.tsx")).FilesTab })),
  network: lazy(async () => ({ default: (await import("../network/network-tab.tsx")).NetworkTab })),
  plan: lazy(async () => ({ default: (await import("../plan/plan-tab.tsx")).PlanTab })),
  changes: lazy(async () => ({ default: (await import("../changes/changes-tab.tsx")).ChangesTab })),
};

function TaskView({ task, tab }: { task: Task; tab: TaskTab }): ReactNode {
  const project = useProject(task.projectId).data;
  const onDesktop = tab === "desktop";
  const maximized = useMaximized()[0] && onDesktop;
  const View = views[tab];
  useShortcuts({
    t: () => navigate(paths.task(task.id, "terminal")),
    1: () => navigate(paths.task(task.id, "desktop")),
    2: () => task.branch !== null && navigate(paths.task(task.id, "plan")),
    3: () => task.branch !== null && navigate(paths.task(task.id, "changes")),
    4: () => navigate(paths.task(task.id, "files")),
    5: () => navigate(paths.task(task.id, "network")),
  });
  return (
    <>
      {!maximized && (
        <PageHeader
          title={task.title}
          parent={
            project && project.id !== BUILT_IN_PROJECT.id
              ? { label: project.name, href: paths.project(project.id) }
              : undefined
          }
          detail={<StageBadge task={task} />}
        >
          <TaskMenu task={task} />
        </PageHeader>
      )}
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <div className={clsx("flex min-w-0 flex-col", onDesktop && !maximized ? "lg:flex-1" : "min-h-0 flex-1")}>
          {!maximized && <TaskBar task={task} tab={tab} />}
          {!maximized && <TaskBanners task={task} tab={tab} />}
          <ErrorBoundary
            key={tab}
            fallbackRender={({ error }) => <ErrorState error={error} onRetry={() => location.reload()} />}
          >
            <Suspense fallback={<Loading />}>
              <View task={task} />
            </Suspense>
          </ErrorBoundary>
        </div>
        {!maximized && <ThreadPane task={task} className={clsx(!onDesktop && "max-lg:hidden")} />}
      </div>
    </>
  );
}

export function TaskPage({ taskId, tab }: { taskId: string; tab: TaskTab }): ReactNode {
  const { data: task, error, refetch } = useTask(taskId);
  if (task) return <TaskView task={task} tab={tab} />;
  return (
    <>
      <PageHeader title="Task" />
      {task === null && (
        <Empty
          icon={SearchX}
          title="There is no such task"
          action={
            <Link href={paths.home} className={buttonClass()}>
              Go home
            </Link>
          }
        >
          It may have been deleted.
        </Empty>
      )}
      {task === undefined && (error ? <ErrorState error={error} onRetry={refetch} /> : <Loading />)}
    </>
  );
}
