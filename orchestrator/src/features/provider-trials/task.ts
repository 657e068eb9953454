import { type AgentChoice, NewTask, type Task } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import { beginAsTrial } from "../../work/aggregate/task.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { TRIAL_PROJECT } from "../../work/projects/built-in.ts";
import { projects } from "../../work/projects/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { MAX_TOKENS } from "./verdict.ts";

/** No person's settings, secrets or files reach a test, and its sandbox can reach no host and ask for none. */
const settings = { budgetTokens: MAX_TOKENS, networkMode: "allowlist", allowRegistries: false } as const;

/** An ordinary task in all but being a trial, which keeps it off boards and lists. */
export async function startTrialTask(
  db: Db,
  workflow: Pick<Workflow, "create">,
  choice: AgentChoice,
  prompt: string,
): Promise<Task> {
  await db
    .insert(projects)
    .values({ ...TRIAL_PROJECT, settings })
    .onConflictDoUpdate({ target: projects.id, set: { settings } });
  const input = NewTask.parse({ ...choice, prompt, title: "Provider test", start: false });
  return workflow.create(TRIAL_PROJECT.id, input, {
    async prepare(task) {
      await beginAsTrial(task);
      await want(task, "running");
    },
  });
}

/** For the start of the server: a test ends with the request that asked for it, so any that is stored was cut off. */
export async function removeTrialTasks(db: Db, workflow: Pick<Workflow, "remove">): Promise<void> {
  const left = await db.select({ id: tasks.id }).from(tasks).where(eq(tasks.projectId, TRIAL_PROJECT.id));
  for (const { id } of left) await workflow.remove(id);
}
