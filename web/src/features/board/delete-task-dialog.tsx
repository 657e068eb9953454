import { describeLostPushes, describeLostVolumes, describeWaiters, type Task, taskApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { api, useTasks } from "../../data/index.ts";
import { ConfirmDialog } from "../../ui/index.ts";

interface Props {
  task: Task;
  onClose(): void;
  onDeleted?(): void;
}

/** Names all that goes with a task. */
export function DeleteTaskDialog({ task, onClose, onDeleted }: Props): ReactNode {
  const others = useTasks(task.projectId).data ?? [];
  const lost =
    task.branch === null
      ? "Its thread, sandbox, recording, stored files and outputs are deleted for good."
      : `Its thread, sandbox, recording, stored files and uncommitted work are deleted for good. ${describeLostPushes(task.pushes) || "Pushed branches stay."}`;
  return (
    <ConfirmDialog
      onClose={onClose}
      title={`Delete “${task.title}”?`}
      description={`${lost} ${describeLostVolumes([task])} ${describeWaiters(task, others)}`}
      confirmLabel="Delete task"
      onConfirm={() => api.call(taskApi.remove, { task: task.id }).then(onDeleted)}
    />
  );
}
