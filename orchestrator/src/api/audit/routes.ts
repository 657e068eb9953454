import { auditApi, BUILT_IN_PROJECT, meantBy, Permission } from "@deskhand/protocol";
import { and, desc, eq, getTableColumns, inArray, isNotNull, lt, or, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { events } from "../../base/events/tables.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { inProjects, isAdministrator } from "../../work/people/allowed.ts";
import { hasName } from "../../work/projects/queries.ts";
import { projects } from "../../work/projects/tables.ts";

export function auditRoutes(db: Db): Handler[] {
  const ofProject = (idOrName: string) =>
    or(
      eq(events.projectId, idOrName),
      inArray(events.projectId, db.select({ id: projects.id }).from(projects).where(hasName(idOrName))),
    );
  return [
    handle(auditApi.list, async ({ subject, query: { action, actor, task, project, search, before, limit } }) => {
      const { id, text } = events;
      // The log is only read, so a token that may only read has what its person has.
      const { only, ...own } = subject;
      const reader = { ...own, only: only && { ...only, permissions: Permission.options } };
      const readsAll = isAdministrator(reader);
      const maintained = inProjects(reader, events.projectId, "maintain");
      // An administrator sees what was done in someone's Quick tasks, but not what the task is called.
      const where = sql<
        string | null
      >`case when not (${maintained}) then ${BUILT_IN_PROJECT.name} else ${events.where} end`;
      const actorName = sql`${events.actor}->>'name'`;
      const personName = sql`${events.actor}->'person'->>'name'`;
      const words = sql`lower(concat_ws(' ', ${actorName}, ${personName}, ${events.action}, ${text}, ${where}))`;
      const conditions = [
        isNotNull(text),
        readsAll ? undefined : maintained,
        action ? sql`starts_with(${events.action} || '.', ${`${action}.`})` : undefined,
        actor ? or(eq(actorName, actor), eq(personName, actor)) : undefined,
        task ? eq(events.taskId, task) : undefined,
        project ? ofProject(meantBy(subject, project)) : undefined,
        search ? sql`strpos(${words}, lower(${search})) > 0` : undefined,
        before === undefined ? undefined : lt(id, before),
      ];
      const rows = await db
        .select({ ...getTableColumns(events), where })
        .from(events)
        .where(and(...conditions))
        .orderBy(desc(id))
        .limit(limit + 1);
      const entries = rows.slice(0, limit).map(({ data: _data, ...row }) => ({
        ...row,
        actor: readsAll ? row.actor : { ...row.actor, address: null },
        text: row.text ?? "",
        createdAt: row.createdAt.toISOString(),
      }));
      return { entries, more: rows.length > limit };
    }),
  ];
}
