import type { Entry, Task, Usage } from "@deskhand/protocol";
import { and, eq, gt, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Links } from "../../engine/links/links.ts";
import { usageOf } from "../../services/models/usage/sums.ts";
import { spending } from "../../services/models/usage/tables.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { readJobFile } from "./job.ts";

/** What the server itself has seen of a test. */
export interface Evidence {
  task: Pick<Task, "sandbox" | "outcome" | "summary" | "retry" | "needs">;
  /** Why its turn failed or was cut short. */
  reason: string | null;
  entries: Entry[];
  usage: Usage;
  /** The gateway carried a reply. The thread cannot tell, since some agents show an error as one. */
  answered: boolean;
  /** What the job's file holds: null when there is none, and undefined when the sandbox could not be asked. */
  file: string | null | undefined;
}

export interface EvidenceSources {
  db: Db;
  workflow: Pick<Workflow, "show">;
  links: Pick<Links, "get">;
}

const { input, cacheRead, cacheWrite, output, estimatedOutput } = spending;
/** A request that was given up unanswered has estimated input alone. */
const wasAnswered = gt(sql`${input} + ${cacheRead} + ${cacheWrite} + ${output} + ${estimatedOutput}`, 0);

/** Returns how to look at a test's task. */
export function watchEvidence({ db, workflow, links }: EvidenceSources, taskId: string): () => Promise<Evidence> {
  const own = eq(spending.taskId, taskId);
  let file: Evidence["file"] = null;
  let readAt = "";

  return async () => {
    // The task is read first, so that once it shows an outcome the rest is complete.
    const task = await workflow.show(taskId);
    const { entries } = await pageOf(db, taskId, { after: 0, limit: 200 });
    const ended = entries.filter((entry) => entry.kind === "tool" && entry.tool.status !== "running").length;
    const now = `${ended} ${task.outcome}`;
    if (ended > 0 && now !== readAt) {
      const link = links.get(taskId);
      file = link && (await readJobFile(link).catch(() => undefined));
      if (file !== undefined) readAt = now;
    }
    const answered = (await db.$count(spending, and(own, wasAnswered))) > 0;
    const reason = (await lastTurn(db, taskId))?.reason ?? null;
    return { task, reason, entries, file, answered, usage: await usageOf(db, own) };
  };
}
