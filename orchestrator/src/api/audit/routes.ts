import { auditApi } from "@deskhand/protocol";
import { and, desc, eq, inArray, isNotNull, lt, or, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { events } from "../../base/events/tables.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { projects } from "../../work/projects/tables.ts";

export function auditRoutes(db: Db): Handler[] {
  const ofProject = (idOrName: string) =>
    or(
      eq(events.projectId, idOrName),
      inArray(events.projectId, db.select({ id: projects.id }).from(projects).where(eq(projects.name, idOrName))),
    );
  return [
    handle(auditApi.list, async ({ query: { action, actor, task, project, search, before, limit } }) => {
      const { id, text, where } = events;
      const actorName = sql`${events.actor}->>'name'`;
      const words = sql`lower(concat_ws(' ', ${actorName}, ${events.action}, ${text}, ${where}))`;
      const conditions = [
        isNotNull(text),
        action ? sql`starts_with(${events.action} || '.', ${`${action}.`})` : undefined,
        actor ? eq(actorName, actor) : undefined,
        task ? eq(events.taskId, task) : undefined,
        project ? ofProject(project) : undefined,
        search ? sql`strpos(${words}, lower(${search})) > 0` : undefined,
        before === undefined ? undefined : lt(id, before),
      ];
      const rows = await db
        .select()
        .from(events)
        .where(and(...conditions))
        .orderBy(desc(id))
        .limit(limit + 1);
      const entries = rows
        .slice(0, limit)
        .map(({ data: _data, ...row }) => ({ ...row, text: row.text ?? "", createdAt: row.createdAt.toISOString() }));
      return { entries, more: rows.length > limit };
    }),
  ];
}
