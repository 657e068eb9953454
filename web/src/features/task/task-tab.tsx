import type { Task } from "@deskhand/protocol";
import { type ComponentType, createContext, type ReactNode, use } from "react";

export const ShownTask = createContext<Task | null>(null);

/** A view as a page under the task's layout, which has loaded the task. */
export function taskTab(View: ComponentType<{ task: Task }>): () => ReactNode {
  return function Tab() {
    const task = use(ShownTask);
    return task && <View task={task} />;
  };
}
