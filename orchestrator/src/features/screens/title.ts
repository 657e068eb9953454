import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import type { Links } from "../../engine/links/links.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";

/** Keeps the title on a desktop's panel the task's own. Each new link is told, since a rename may have come between two. */
export function showTitles(db: Db, links: Pick<Links, "get">): Job {
  const shown = new WeakMap<Link, string>();

  async function show(taskId: string, link: Link): Promise<void> {
    const { title } = await findTask(db, taskId);
    // A sandbox that is starting is about to show the title of its assignment.
    if (shown.get(link) === title || (await findSandbox(db, taskId)).state !== "running") return;
    shown.set(link, title);
    await link.call("showTitle", { title });
  }

  return {
    name: "title",
    settleMs: 1000,
    wakesOn: (change) => change.type === "task" && links.get(change.taskId) !== undefined && change.taskId,
    async run(taskId) {
      const link = links.get(taskId);
      if (!link) return;
      await show(taskId, link).catch((error) => {
        // The task is gone, or its sandbox is of a release that does not know the call.
        if (error instanceof UserError) return;
        shown.delete(link);
        throw error;
      });
    },
  };
}
