import { type Timeline, timelineApi } from "@deskhand/protocol";
import type { Log } from "../../base/log.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { type CommitNeeds, commitMarks } from "./commits.ts";
import { cuesOf, lastBrowsing } from "./cues.ts";
import { marksOf } from "./marks.ts";
import { stretchesOf } from "./stretches.ts";

/** Reads only the database and the mirrors, so it works with the sandbox gone and never wakes one. */
export function timeline(needs: CommitNeeds & { log: Log }): Feature {
  const { db, log } = needs;

  async function show(taskId: string): Promise<Timeline> {
    const task = await findTask(db, taskId);
    const [stretches, commits] = await Promise.all([
      stretchesOf(db, task.id),
      commitMarks(needs, task).catch((err: unknown) => {
        log.warn({ err, taskId }, "A task's commits could not be read, so its timeline lacks them");
        return [];
      }),
    ]);
    return { stretches, marks: await marksOf(db, task.id, stretches, commits) };
  }

  const idOf = async (reference: string) => (await findTask(db, reference)).id;
  const routes = [
    handle(timelineApi.show, ({ params }) => show(params.task)),
    handle(timelineApi.cues, async ({ params, query }) => cuesOf(db, await idOf(params.task), query)),
    handle(timelineApi.browsing, async ({ params }) => ({ browsing: await lastBrowsing(db, await idOf(params.task)) })),
  ];
  return { routes };
}
