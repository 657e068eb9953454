import type { NewMessage, Task } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Workflow } from "../../../work/board/workflow.ts";
import { findTask } from "../../../work/tasks/queries.ts";
import { type TaskRow, tasks } from "../../../work/tasks/tables.ts";

export interface RecordingWorkflow extends Omit<Workflow, "create" | "remove"> {
  said: NewMessage[];
  conflicts: Parameters<Workflow["conflicted"]>[1];
}

/** Moves a task's stage and keeps what it is told, with no sandbox to start. */
export function recordingWorkflow(db: Db): RecordingWorkflow {
  const show = async (taskId: string) => (await findTask(db, taskId)) as unknown as Task;
  const update = async (taskId: string, values: Partial<TaskRow>) => {
    await db.update(tasks).set(values).where(eq(tasks.id, taskId));
    return show(taskId);
  };
  const workflow: RecordingWorkflow = {
    said: [],
    conflicts: [],
    show,
    say: async (_taskId, message) => workflow.said.push(message),
    approve: (taskId, approvedCommit) => update(taskId, { stage: "implementing", approvedCommit }),
    assertMergeable: async () => {},
    merged: (taskId) => update(taskId, { stage: "done" }),
    conflicted: async (_taskId, conflicts) => void workflow.conflicts.push(...conflicts),
  };
  return workflow;
}
