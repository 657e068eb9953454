import { can, isNeedOf, NOBODY, type Project, plural, type Task } from "@deskhand/protocol";
import { Inbox, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useAllowed, useMe, useProjects, useProviders, useTasks } from "../../data/index.ts";
import { Allowed, Button, Empty, PageHeader, Pending } from "../../ui/index.ts";
import { Logo } from "../../ui/logo.tsx";
import { Link, paths } from "../../ui/navigation/index.ts";
import { useOpenOverlay } from "../../ui/overlay.ts";
import { ProjectMark } from "../projects/project-mark.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { TaskBox } from "./task-box.tsx";
import { TaskList } from "./task-list.tsx";

const RECENT = 15;

function Welcome(): ReactNode {
  const administers = useAllowed("administer");
  return (
    <div className="mx-auto max-w-2xl px-4 pt-[6dvh] pb-8">
      <Logo size={40} />
      <h2 className="mt-5 text-2xl font-semibold tracking-tight">Welcome to Deskhand</h2>
      <p className="mt-2 mb-8 max-w-lg text-base text-muted">
        Hand work to coding agents, each on its own Linux desktop. Watch them do it, and steer them by typing.
      </p>
      <TaskBox />
      {administers ? (
        <>
          <h2 className="mt-8 mb-2.5 font-medium">Get started</h2>
          <FirstSteps />
        </>
      ) : (
        <p className="mt-8 text-muted">
          You have no role in a project yet. A maintainer or an administrator can give you one.
        </p>
      )}
    </div>
  );
}

function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section>
      <h2 className="mb-2.5 font-medium">{title}</h2>
      {children}
    </section>
  );
}

function Overview({ projects, tasks }: { projects: Project[]; tasks: Task[] }): ReactNode {
  const onlyScripted = useProviders().data?.every(({ kind }) => kind === "scripted");
  const me = useMe().data;
  const waiting = tasks.filter((task) => (me ? isNeedOf(task, me) : task.needs));
  const recent = tasks.filter((task) => !waiting.includes(task)).slice(0, RECENT);
  return (
    <div className="mx-auto max-w-4xl space-y-8 px-4 py-8">
      <TaskBox />
      {waiting.length > 0 && (
        <Group title="Needs you">
          <TaskList tasks={waiting} projects={projects} />
        </Group>
      )}
      {recent.length > 0 && (
        <Group title="Recent tasks">
          <TaskList tasks={recent} projects={projects} />
        </Group>
      )}
      {tasks.length === 0 && (
        <div className="rounded-lg border border-dashed">
          <Empty icon={Inbox} title="No tasks yet">
            Describe a result above, or open a project to work on its code.
          </Empty>
        </div>
      )}
      {projects.length > 0 && (
        <Group title="Projects">
          <ul className="grid grid-cols-1 gap-3 sm:grid-cols-3">
            {projects.map(({ id, name, repositories, settings }) => (
              <li key={id}>
                <Link href={paths.project(id)} className="block rounded-lg border p-3.5 hover:bg-subtle">
                  <p className="flex items-center gap-2 font-medium">
                    <ProjectMark name={name} />
                    <span className="truncate">{name}</span>
                  </p>
                  <p className="mt-1 truncate text-xs text-muted">
                    {settings.description || plural(repositories.length, "repository", "repositories")}
                  </p>
                </Link>
              </li>
            ))}
          </ul>
        </Group>
      )}
      {(onlyScripted || projects.length === 0) && (
        <Allowed to="administer">
          <Group title="Get started">
            <FirstSteps />
          </Group>
        </Allowed>
      )}
    </div>
  );
}

function Body(): ReactNode {
  const projects = useProjects();
  const tasks = useTasks();
  if (projects.data?.length === 0 && tasks.data?.length === 0) return <Welcome />;
  if (projects.data && tasks.data) return <Overview projects={projects.data} tasks={tasks.data} />;
  const error = projects.error ?? tasks.error;
  return <Pending error={error} onRetry={() => Promise.all([projects.refetch(), tasks.refetch()])} />;
}

export function HomePage(): ReactNode {
  const open = useOpenOverlay();
  const me = useMe().data ?? NOBODY;
  const projects = useProjects().data ?? [];
  return (
    <>
      <PageHeader title="Home">
        {projects.some(({ id }) => can(me, "work", { projectId: id })) && (
          <Button
            variant="primary"
            size="sm"
            icon={Plus}
            onClick={() => open(projects.length === 1 ? "new-task" : "palette")}
          >
            New task
          </Button>
        )}
      </PageHeader>
      <div className="min-h-0 flex-1 overflow-y-auto">
        <Body />
      </div>
    </>
  );
}
