import { and, desc, eq, inArray, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { searchTerms } from "./tables.ts";
import { wantedBy } from "./terms.ts";

export interface Search {
  text: string;
  projectId?: string;
  limit: number;
}

export interface Hit {
  id: string;
  /** False when the title alone has every word. */
  inThread: boolean;
}

const hasAll = (terms: string[]): SQL => sql`${searchTerms.terms} @@ ${terms.join(" & ")}::tsquery`;

/** The task of that number or id, then those whose title has every word, then the rest. Each kind is newest first. */
export async function findTasks(db: Db, { text, projectId, limit }: Search): Promise<Hit[]> {
  const wanted = wantedBy(text);
  if (wanted.length === 0) return [];
  const inProject = projectId === undefined ? undefined : eq(searchTerms.projectId, projectId);
  const { taskId: id, serial, split } = searchTerms;
  const newest = (where: SQL | undefined) =>
    db.select({ id, serial }).from(searchTerms).where(and(where, inProject)).orderBy(desc(serial)).limit(limit);

  const number = /^#?(\d{1,9})$/.exec(text)?.[1];
  const named = db
    .select({ id: tasks.id })
    .from(tasks)
    .where(or(eq(tasks.id, text), number === undefined ? undefined : eq(tasks.number, Number(number))));
  const first = eq(searchTerms.part, 0);
  const byName = await newest(and(first, inArray(id, named)));
  const byTitle = await newest(hasAll(wanted.map(({ inTitle }) => inTitle)));
  const hits = new Map([...byName, ...byTitle].map(({ id }) => [id, false]));

  if (hits.size < limit) {
    const anywhere = [...new Set(wanted.map((each) => each.anywhere))];
    // The words of a split task may each be in another part.
    const holders = anywhere.map((term) => sql`select ${id} from ${searchTerms} where ${split} and ${hasAll([term])}`);
    const inParts = await newest(and(first, sql`${id} = any (array(${sql.join(holders, sql` intersect `)}))`));
    const inOne = await newest(and(first, hasAll(anywhere)));
    for (const row of [...inOne, ...inParts].sort((a, b) => b.serial - a.serial)) {
      if (!hits.has(row.id)) hits.set(row.id, true);
    }
  }
  return [...hits].slice(0, limit).map(([id, inThread]) => ({ id, inThread }));
}
