import type { fileApi, StoredFile, Subject } from "@deskhand/protocol";
import { and, desc, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type * as z from "zod";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { inProjects } from "../../work/people/allowed.ts";
import { askedProject } from "../../work/people/visible.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { files } from "./tables.ts";
import { viewsOf } from "./view.ts";

type Search = z.output<typeof fileApi.library.query>;

/** The path in the task's folder, and the task's title. */
const searched = sql`regexp_replace(convert_from(${files.path}, 'UTF8'), '^[^/]+/[^/]+/', '') || ' ' || ${tasks.title}`;

/**
 * A name from a Mac is decomposed, and what is typed is not. Decomposing both also lets the database's own `lower`
 * match É to é in any locale.
 */
const folded = (text: SQLWrapper | string) => sql`lower(normalize(${text}, NFKD))`;

export async function searchLibrary(
  db: Db,
  subject: Subject,
  { search, project, after, limit }: Search,
): Promise<{ entries: StoredFile[]; next: string | null }> {
  const words = search.split(/\s+/).filter(Boolean);
  const projectId = await askedProject(db, subject, project);
  const found = await db
    .select({ row: files })
    .from(files)
    .innerJoin(tasks, eq(tasks.id, files.taskId))
    .where(
      and(
        sql`${files.output}`,
        eq(tasks.trial, false),
        inProjects(subject, files.storeId),
        projectId === undefined ? undefined : eq(files.storeId, projectId),
        after === undefined ? undefined : olderThan(after),
        ...words.map((word) => sql`strpos(${folded(searched)}, ${folded(word)}) > 0`),
      ),
    )
    .orderBy(desc(files.updatedAt), desc(files.id))
    .limit(limit + 1);
  const rows = found.slice(0, limit).map(({ row }) => row);
  const last = found.length > limit ? rows.at(-1) : undefined;
  return { entries: await viewsOf(db, rows), next: last ? `${last.updatedAt.getTime()}-${last.id}` : null };
}

function olderThan(cursor: string): SQL {
  const [, time, id] = /^(\d{1,14})-(\w+)$/.exec(cursor) ?? [];
  if (!id) throw new UserError("invalid_input", "after: Pass the `next` of the page before.");
  return sql`(${files.updatedAt}, ${files.id}) < (${new Date(Number(time))}, ${id})`;
}
