import { and, eq, gt, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import { committedWork } from "../../services/git/committed.ts";
import type { Git } from "../../services/git/context/git.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { workOf } from "../../work/tasks/stages.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { entries } from "../../work/threads/tables.ts";
import type { TurnRow } from "../../work/turns/tables.ts";
import type { Run, Situation } from "./decide.ts";
import { checkRuns } from "./tables.ts";

export interface ObserveNeeds {
  db: Db;
  git: Git;
}

export async function findRun(db: Db, id: string): Promise<Run | null> {
  const [row] = await db.select().from(checkRuns).where(eq(checkRuns.taskId, id));
  if (!row) return null;
  const { taskId: _, ...run } = row;
  return run;
}

/** Null for a task that has no checks, and should have none. */
export async function observe(needs: ObserveNeeds, task: TaskRow): Promise<Situation | null> {
  const { db } = needs;
  const [run, settings] = await Promise.all([findRun(db, task.id), findSettings(db, task.projectId)]);
  if (!run && (settings.checks.length === 0 || workOf(task.stage) !== "implementing")) return null;
  // Before the commits: a turn has pushed its own by the time that it is seen to have ended.
  const agent = await agentOf(db, task.id);
  const personSpoke = typeof run?.toldSeq === "number" && (await hasPersonWritten(db, task.id, run.toldSeq));
  const work = await committedWork(needs, task);
  const commits = Object.fromEntries(work.map(({ repository, head }) => [repository.name, head]));
  return { run, settings, stage: task.stage, commits, ...agent, personSpoke, freshId: newId() };
}

type LastTurn = Pick<TurnRow, "state" | "outcome" | "abandoned">;

export async function agentOf(db: Db, taskId: string): Promise<Pick<Situation, "busy" | "afterTurn" | "mayTell">> {
  const [row] = await db
    .select({
      wanted: sandboxes.wanted,
      rewinding: sandboxes.rewinding,
      hasMessage: sql<boolean>`exists (select 1 from entries e where e.task_id = ${taskId} and e.open)`,
      turn: sql<LastTurn | null>`(select row_to_json(t) from (select state, outcome, abandoned
        from turns where task_id = ${taskId} order by number desc limit 1) t)`,
    })
    .from(sandboxes)
    .where(eq(sandboxes.taskId, taskId));
  const hasWork = row?.hasMessage || row?.turn?.state === "open";
  const isLeftAlone = row?.wanted === "stopped" || row?.rewinding === "saving" || row?.turn?.abandoned;
  return {
    busy: hasWork && row?.wanted === "running",
    afterTurn: row?.turn?.state === "ended",
    mayTell: !hasWork && row?.turn?.outcome === "completed" && !isLeftAlone,
  };
}

async function hasPersonWritten(db: Db, taskId: string, afterSeq: number): Promise<boolean> {
  const byPerson = sql`${entries.detail}->>'kind' = 'message' and ${entries.detail}->>'author' = 'person'`;
  return (await db.$count(entries, and(eq(entries.taskId, taskId), gt(entries.seq, afterSeq), byPerson))) > 0;
}
