import type { Task } from "@deskhand/protocol";
import { Eye } from "lucide-react";
import { type ComponentType, createContext, type ReactNode, use } from "react";
import { useAllowed, useMe } from "../../data/index.ts";
import { Empty } from "../../ui/index.ts";

export const ShownTask = createContext<Task | null>(null);

/** A view as a page under the task's layout, which has loaded the task. */
export function taskTab(View: ComponentType<{ task: Task }>): () => ReactNode {
  return function Tab() {
    const task = use(ShownTask);
    return task && <View task={task} />;
  };
}

/** For a view that reaches into the sandbox. A viewer has no link to it, but may be sent its address. */
export function membersTab(View: ComponentType<{ task: Task }>): () => ReactNode {
  return taskTab(function Guarded({ task }) {
    const mayWork = useAllowed("work");
    if (!useMe().isSuccess) return null;
    if (mayWork) return <View task={task} />;
    return (
      <Empty icon={Eye} title="This needs the role member">
        It reaches into the sandbox. A maintainer of the project can change your role.
      </Empty>
    );
  });
}
