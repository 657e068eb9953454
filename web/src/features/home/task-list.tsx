import type { Project, Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Activity, StageBadge, TimeAgo } from "../../ui/index.ts";
import { Link, paths, tabFor } from "../../ui/navigation/index.ts";

export function TaskList({ tasks, projects }: { tasks: Task[]; projects: Project[] }): ReactNode {
  return (
    <ul className="divide-y overflow-hidden rounded-lg border">
      {tasks.map((task) => {
        const project = projects.find(({ id }) => id === task.projectId);
        const news = task.needs?.text ?? task.waiting ?? (task.working ? task.latestAction : null);
        return (
          <li key={task.id}>
            <Link
              href={paths.task(task.id, tabFor(task.needs))}
              className="flex items-center gap-3 px-3.5 py-2.5 -outline-offset-2 hover:bg-subtle"
            >
              <div className="min-w-0 flex-1">
                <p className="truncate font-medium">{task.title}</p>
                <p className="truncate text-xs text-muted">
                  {project && `${project.name} `}#{task.number}
                  {news && ` · ${news}`}
                </p>
              </div>
              <span className="flex max-sm:hidden">
                <Activity task={task} />
              </span>
              <span className="flex justify-end sm:w-30">
                <StageBadge task={task} />
              </span>
              <TimeAgo at={task.updatedAt} className="w-18 shrink-0 text-right text-xs text-muted max-sm:hidden" />
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
