import { BUILT_IN_PROJECT, quickTasksOf } from "@deskhand/protocol";
import { Inbox, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { useMe, useTasks } from "../../data/index.ts";
import { Empty, LinkButton, PageHeader, Pending } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { TaskBox } from "./task-box.tsx";
import { TaskList } from "./task-list.tsx";

function Tasks(): ReactNode {
  const person = useMe().data?.person;
  const { data: tasks, error, refetch } = useTasks(quickTasksOf(person?.id ?? ""), person !== undefined);
  if (!tasks) return <Pending error={error} onRetry={refetch} />;
  return tasks.length > 0 ? <TaskList tasks={tasks} projects={[]} /> : <Empty icon={Inbox} title="No tasks yet" />;
}

/** Tasks with no repository go through no stages, so they have a list where a project has a board. */
export function QuickTasksPage(): ReactNode {
  return (
    <>
      <PageHeader title={BUILT_IN_PROJECT.name}>
        <LinkButton href={paths.projectSettings(BUILT_IN_PROJECT.id)} size="sm" icon={Settings}>
          Settings
        </LinkButton>
      </PageHeader>
      <div className="min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto max-w-4xl space-y-8 px-4 py-8">
          <TaskBox />
          <Tasks />
        </div>
      </div>
    </>
  );
}
