import { boardApi, Stage } from "@deskhand/protocol";
import { and, asc, count, desc, eq, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { findProject } from "../../work/projects/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import type { TaskViews } from "./views.ts";

const onBoard = (projectId: string) => and(eq(tasks.projectId, projectId), eq(tasks.trial, false));

/** Each column is read from its own end of an index, so a board costs the same however many tasks lie behind it. */
export async function firstOfEachStage(db: Db, projectId: string, limit: number, search = ""): Promise<string[]> {
  const words = storable(search).split(/\s+/).filter(Boolean);
  const found = words.map(
    (word) => sql`strpos(lower('#' || ${tasks.number} || ' ' || ${tasks.title}), lower(${word})) > 0`,
  );
  const columns: SQL[] = Stage.options.map((stage) => {
    const order = stage === "done" || stage === "cancelled" ? desc : asc;
    const where = and(onBoard(projectId), eq(tasks.stage, stage), ...found);
    return sql`(select ${tasks.id} from ${tasks} where ${where} order by ${order(tasks.serial)} limit ${limit})`;
  });
  const all = sql`(${sql.join(columns, sql` union all `)}) cards`;
  return (await db.select({ id: sql<string>`cards.id` }).from(all)).map(({ id }) => id);
}

export async function countByStage(db: Db, projectId: string): Promise<Partial<Record<Stage, number>>> {
  const rows = await db
    .select({ stage: tasks.stage, count: count() })
    .from(tasks)
    .where(onBoard(projectId))
    .groupBy(tasks.stage);
  return Object.fromEntries(rows.map((row) => [row.stage, row.count]));
}

export function boardRoutes(db: Db, views: TaskViews): Handler[] {
  const idOf = async (project: string) => (await findProject(db, project)).id;
  return [
    handle(boardApi.cards, async ({ params, query }) =>
      views.some(await firstOfEachStage(db, await idOf(params.project), query.limit, query.search)),
    ),
    handle(boardApi.counts, async ({ params }) => countByStage(db, await idOf(params.project))),
  ];
}
