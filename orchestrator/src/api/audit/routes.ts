import { auditApi } from "@deskhand/protocol";
import { and, desc, eq, inArray, lt, or, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { auditEntries } from "../../work/audit/tables.ts";
import { projects } from "../../work/projects/tables.ts";

export function auditRoutes(db: Db): Handler[] {
  const ofProject = (idOrName: string) =>
    or(
      eq(auditEntries.projectId, idOrName),
      inArray(auditEntries.projectId, db.select({ id: projects.id }).from(projects).where(eq(projects.name, idOrName))),
    );
  return [
    handle(auditApi.list, async ({ query: { action, actor, task, project, search, before, limit } }) => {
      const { id, text, where } = auditEntries;
      const actorName = sql`${auditEntries.actor}->>'name'`;
      const words = sql`lower(concat_ws(' ', ${actorName}, ${auditEntries.action}, ${text}, ${where}))`;
      const conditions = [
        action ? sql`starts_with(${auditEntries.action} || '.', ${`${action}.`})` : undefined,
        actor ? eq(actorName, actor) : undefined,
        task ? eq(auditEntries.taskId, task) : undefined,
        project ? ofProject(project) : undefined,
        search ? sql`strpos(${words}, lower(${search})) > 0` : undefined,
        before === undefined ? undefined : lt(id, before),
      ];
      const rows = await db
        .select()
        .from(auditEntries)
        .where(and(...conditions))
        .orderBy(desc(id))
        .limit(limit + 1);
      const entries = rows.slice(0, limit).map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
      return { entries, more: rows.length > limit };
    }),
  ];
}
