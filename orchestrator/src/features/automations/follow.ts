import { type Actor, describeUnmetChecks, type NewPullRequests, type Task } from "@deskhand/protocol";
import { eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { aim, withStages } from "../../work/board/board.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { hasRecovered, judge, type Standing } from "./decide.ts";
import type { QueueNeeds } from "./queue.ts";
import { foundNothing } from "./quiet.ts";
import { actorOf, makerFault, moveRun, type People, reasonToStore } from "./standing.ts";
import { lockAutomation } from "./store.ts";
import { type AutomationRow, automationRuns, type RunRow } from "./tables.ts";

export interface FollowNeeds extends QueueNeeds {
  db: Db;
  roster: People;
  openPulls(taskId: string, input: NewPullRequests, by: Actor): Promise<unknown>;
}

const NOTHING = "The agent found nothing to do, so the task is closed. To go on, resume it and send a message.";

function closeQuietly({ transact, clock }: FollowNeeds, run: RunRow, task: Task, standing: Standing): Promise<void> {
  return withStages(transact, task, async (locked) => {
    // A person may have written to it since it was read.
    const { rows } = await locked.tx.execute<{ quiet: boolean }>(sql`select ${foundNothing(sql`${task.id}`)} as quiet`);
    if (!rows[0]?.quiet) return;
    await addNotice(locked, "info", NOTHING);
    await aim(locked, "cancel");
    await moveRun(locked.unit, run, standing, clock.now());
  });
}

async function isReadyToOffer({ db, roster }: FollowNeeds, automation: AutomationRow, task: Task): Promise<boolean> {
  const { stage, outcome, conflict, pullRequests, checks, projectId } = task;
  if (!automation.pullRequest || makerFault(roster, automation) || pullRequests.length > 0) return false;
  if (stage !== "code_review" || outcome !== "completed" || conflict) return false;
  return describeUnmetChecks((await findSettings(db, projectId)).checks, checks) === null;
}

/** Opening is safe to repeat, so it comes before the mark. A refusal leaves the task in review, and says why there. */
async function offer(needs: FollowNeeds, automation: AutomationRow, run: RunRow, task: Task): Promise<void> {
  const refusal = await needs.openPulls(task.id, {}, actorOf(needs.roster, automation)).then(
    () => null,
    (error: unknown) => (error instanceof UserError ? error : Promise.reject(error)),
  );
  if (refusal?.code === "still_working") return;
  await withTask(needs.transact, task.id, async (locked) => {
    await lockAutomation(locked.unit, automation.id);
    await locked.tx.update(automationRuns).set({ offered: true }).where(eq(automationRuns.id, run.id));
    if (refusal) await addNotice(locked, "warning", `The automation could not open a pull request. ${refusal.message}`);
  });
}

/** Brings a run that has started up to date with its task. */
export async function followRun(
  needs: FollowNeeds,
  automation: AutomationRow,
  run: RunRow,
  task: Task | undefined,
): Promise<void> {
  const standing = judge(task);
  if (run.state === "failed" && !(task && hasRecovered(task, standing))) return;
  if (task && standing.state === "quiet") return closeQuietly(needs, run, task, standing);
  if (task && standing.state === "review" && !run.offered && (await isReadyToOffer(needs, automation, task))) {
    await offer(needs, automation, run, task);
  }
  if (standing.state === run.state && reasonToStore(standing.reason) === run.reason) return;
  await needs.transact((unit) => moveRun(unit, run, standing, needs.clock.now()));
}
