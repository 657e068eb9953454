import { eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { sandboxes } from "../../../work/sandboxes/tables.ts";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { pageOf } from "../../../work/threads/pages.ts";

/** The real workflow, as one task meets it. The test plays the agent. */
export function workflowOf(db: Db, taskId: string, { workflow, transact, playTurn } = createRig(db)) {
  const thread = async () => (await pageOf(db, taskId, { limit: 200 })).entries;
  return {
    workflow,
    transact,
    stage: async () => (await workflow.show(taskId)).stage,
    notices: async () => (await thread()).filter(({ kind }) => kind === "notice").map(({ text }) => text),
    messages: async () => (await thread()).filter((entry) => entry.kind === "message"),
    /** The sandbox wakes, and the agent answers the messages that wait. */
    async finishTurn(afterWork?: (taskId: string) => Promise<void>) {
      await db.update(sandboxes).set({ state: "running", phase: "ready" }).where(eq(sandboxes.taskId, taskId));
      await playTurn(taskId, true, afterWork);
    },
  };
}
