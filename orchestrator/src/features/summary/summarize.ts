import { checklistItems, type RepositoryChanges, type Summary } from "@deskhand/protocol";
import { and, eq, gt, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { usageOf } from "../../services/models/usage/sums.ts";
import { spending } from "../../services/models/usage/tables.ts";
import { webHosts } from "../../services/web/network/tables.ts";
import type { Tally } from "../../services/web/network/tally.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { ChangeReviews } from "../changes/changes.ts";
import type { MergeGate } from "../changes/merge-gate.ts";
import type { Plans } from "../plans/plans.ts";
import { findingsOf, verdictOf } from "./findings.ts";
import { ownRunsOf } from "./own-runs.ts";
import { readExcerpts } from "./thread.ts";

export type Summarize = (taskId: string) => Promise<Summary>;

export interface SummaryNeeds {
  db: Db;
  workflow: Pick<Workflow, "show">;
  changes: Pick<ChangeReviews, "list">;
  checks: Pick<MergeGate, "refresh">;
  plans: Pick<Plans, "read">;
  tally: Pick<Tally, "flush">;
}

const MAX_ITEMS = 200;

function sizeOf({ repository, head, commitCount, files, uncommitted }: RepositoryChanges) {
  const sum = (count: "additions" | "deletions") => files.reduce((total, file) => total + file[count], 0);
  const lines = { additions: sum("additions"), deletions: sum("deletions") };
  return { repository, head, commits: commitCount, files: files.length, ...lines, uncommitted };
}

/** Nothing is stored: a summary is read afresh from the mirror, the thread and the gateways' counts. */
export function createSummarize({ db, workflow, changes, checks: gate, plans, tally }: SummaryNeeds): Summarize {
  async function hostsOf(taskId: string): Promise<Summary["seen"]["hosts"]> {
    await tally.flush(taskId);
    const { host, connections, refusals } = webHosts;
    return db
      .select({ host, reached: gt(connections, 0).mapWith(Boolean) })
      .from(webHosts)
      .where(and(eq(webHosts.taskId, taskId), or(gt(connections, 0), gt(refusals, 0))))
      .orderBy(host);
  }

  return async (taskId) => {
    const { checklistText, projectId } = await findTask(db, taskId);
    const { checks } = await findSettings(db, projectId);
    const [{ repositories, warnings }, thread, hosts, usage] = await Promise.all([
      changes.list(taskId, "base"),
      readExcerpts(db, taskId),
      hostsOf(taskId),
      usageOf(db, eq(spending.taskId, taskId)),
    ]);
    const steps = checklistText ?? (await plans.read(taskId)).files.find(({ name }) => name === "tasks.md")?.text;
    // Read last, so that a check is never shown as current beside a newer commit.
    await gate.refresh(taskId);
    const task = await workflow.show(taskId);
    const seen = { checks: task.checks, changes: repositories.map(sizeOf), warnings, hosts, usage };
    const reported = {
      message: task.summary,
      checklist: checklistItems(steps ?? "").slice(0, MAX_ITEMS),
      runs: ownRunsOf(thread.commands),
      screenshots: thread.screenshots,
    };
    // Checks that the project has gained since a merge were never asked of it.
    const wanted = task.stage === "done" ? task.checks : checks;
    const findings = findingsOf({ task, wanted, seen, reported, onMerging: thread.onMerging });
    return { verdict: verdictOf(findings), findings, asked: thread.asked, seen, reported };
  };
}
