import { createHash } from "node:crypto";
import { cut, type Task, whoseNeed } from "@deskhand/protocol";
import { inArray, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Transact } from "../../base/events/transact.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { announcedNeeds } from "./tables.ts";

export interface Views {
  some(taskIds: string[]): Promise<Task[]>;
  needs(): Promise<Task[]>;
}

export interface Standing {
  task: Task;
  /** The number of its last turn. */
  turn: number;
  /** Tells its need from earlier ones, even from the same question asked again, or of another person. */
  mark: string | null;
}

const MAX_TEXT = 2000;

/** A person can have these tried again with no new turn, and the same failure is then news. */
function tryOf({ needs, sandbox, checks }: Task): unknown {
  if (needs?.kind === "checks") return checks.map(({ endedAt }) => endedAt);
  return needs?.kind === "failure" && sandbox.state === "failed" ? sandbox.attempt : null;
}

export async function standingsOf(db: Db, views: Task[]): Promise<Standing[]> {
  if (views.length === 0) return [];
  const byId = new Map(views.map((task) => [task.id, task]));
  const rows = await db
    .select({
      id: tasks.id,
      turn: sql<number>`(select coalesce(max(t.number), 0) from turns t where t.task_id = tasks.id)`,
      asked: sql<number | null>`(select min(e.seq) from entries e where e.task_id = tasks.id and e.open
        and e.detail->>'kind' in ('question', 'permission') and e.detail->>'decision' is null)`,
    })
    .from(tasks)
    .where(inArray(tasks.id, [...byId.keys()]));
  return rows.flatMap(({ id, turn, asked }) => {
    const task = byId.get(id);
    if (!task) return [];
    const parts = JSON.stringify([turn, asked, tryOf(task), task.needs, whoseNeed(task)?.id]);
    return { task, turn, mark: task.needs && createHash("sha256").update(parts).digest("base64url") };
  });
}

/** A need is worked out from a task's state, and no transaction causes it. This makes a fact of each new one. */
export async function noteNeeds(
  { db, transact }: { db: Db; transact: Transact },
  views: Task[],
  { quietly = false } = {},
): Promise<void> {
  const needy = views.filter(({ needs, trial }) => needs && !trial);
  const standings = await standingsOf(db, needy);
  if (standings.length === 0) return;
  await transact(async (unit) => {
    const marks = standings.map(({ task, mark }) => ({ taskId: task.id, mark: mark ?? "" }));
    const written = await unit.tx
      .insert(announcedNeeds)
      .values(marks)
      .onConflictDoUpdate({
        target: announcedNeeds.taskId,
        set: { mark: sql`excluded.mark` },
        setWhere: sql`${announcedNeeds.mark} <> excluded.mark`,
      })
      .returning();
    const fresh = new Set(written.map(({ taskId }) => taskId));
    for (const { task, turn, mark } of standings) {
      if (quietly || !fresh.has(task.id) || !task.needs || !mark) continue;
      const need = { kind: task.needs.kind, text: storable(cut(task.needs.text, MAX_TEXT)) };
      const place = { taskId: task.id, projectId: task.projectId };
      unit.announce({ type: "task.needs_person", ...place, need, person: whoseNeed(task), turn, mark });
    }
  });
}
