import type { Person, ProjectUsage, TaskUsage } from "@deskhand/protocol";
import { desc, eq, sql } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { personIn } from "../../../work/people/queries.ts";
import { findProject, settingsOf } from "../../../work/projects/queries.ts";
import { findTask } from "../../../work/tasks/queries.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import { limitsOf, whyExhausted } from "./limits.ts";
import { priced, usageByModel, usageColumns, usageOf } from "./sums.ts";
import { prices, spending } from "./tables.ts";

const MAX_TURNS = 200;
const MAX_TASKS = 50;

export async function taskUsage(db: Db, taskId: string): Promise<TaskUsage> {
  const { projectId } = await findTask(db, taskId);
  const own = eq(spending.taskId, taskId);
  const message = sql<string>`coalesce((select left(e.text, 120) from turns t join entries e on e.turn_id = t.id
    where t.task_id = ${taskId} and t.number = ${spending.turn} order by e.seq limit 1), '')`;
  const people = sql<
    Person[]
  >`(select coalesce(json_agg(json_build_object('id', u.id, 'name', u.name)), '[]') from users u
    where u.id in (select s.person_id from spending s where s.task_id = ${taskId} and s.turn = ${spending.turn}))`;
  const turns = await db
    .select({ number: spending.turn, message, people, usage: usageColumns })
    .from(spending)
    .leftJoin(prices, priced)
    .where(own)
    .groupBy(spending.turn)
    .orderBy(desc(spending.turn))
    .limit(MAX_TURNS);
  const usage = await usageOf(db, own);
  const limits = await limitsOf(db, taskId, settingsOf(await findProject(db, projectId)));
  return {
    usage,
    ...limits,
    pausedForMonth: limits.paused && whyExhausted(limits.budget, usage) === null,
    models: await usageByModel(db, own),
    turns: turns.reverse(),
  };
}

export async function projectUsage(db: Db, project: string): Promise<ProjectUsage> {
  const own = eq(spending.projectId, (await findProject(db, project)).id);
  return {
    usage: await usageOf(db, own),
    models: await usageByModel(db, own),
    tasks: await db
      .select({ id: tasks.id, number: tasks.number, title: tasks.title, usage: usageColumns })
      .from(spending)
      .innerJoin(tasks, eq(tasks.id, spending.taskId))
      .leftJoin(prices, priced)
      .where(own)
      .groupBy(tasks.id)
      .orderBy(desc(usageColumns.total), tasks.number)
      .limit(MAX_TASKS),
    people: await db
      .select({ person: personIn(spending.personId), usage: usageColumns })
      .from(spending)
      .leftJoin(prices, priced)
      .where(own)
      .groupBy(spending.personId)
      .orderBy(desc(usageColumns.total)),
  };
}
