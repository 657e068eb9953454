import { and, desc, eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { searchTerms } from "./tables.ts";
import { isOfTitle } from "./terms.ts";

type Owner = Pick<TaskRow, "id" | "projectId" | "serial">;

/** A part is written whole whenever it gains a term. With a title's terms, it stays far under Postgres's 1 MB. */
const PART_BYTES = 200_000;

async function readPart(db: Db, taskId: string, which: "first" | "last"): Promise<{ part: number; terms: string[] }> {
  const [row] = await db
    .select({ part: searchTerms.part, terms: sql<string[]>`to_json(tsvector_to_array(${searchTerms.terms}))` })
    .from(searchTerms)
    .where(eq(searchTerms.taskId, taskId))
    .orderBy(which === "first" ? searchTerms.part : desc(searchTerms.part))
    .limit(1);
  return row ?? { part: 0, terms: [] };
}

async function writePart(db: Db, { id, projectId, serial }: Owner, part: number, all: Iterable<string>): Promise<void> {
  const split = part > 0;
  const unmarked = and(eq(searchTerms.taskId, id), eq(searchTerms.split, false));
  if (split) await db.update(searchTerms).set({ split }).where(unmarked);
  const terms = sql`array_to_tsvector(string_to_array(${[...all].join(" ")}, ' '))`;
  await db
    .insert(searchTerms)
    .values({ taskId: id, part, split, projectId, serial, terms })
    .onConflictDoUpdate({ target: [searchTerms.taskId, searchTerms.part], set: { terms: sql`excluded.terms` } });
}

export async function clearTerms(db: Db, task: Owner): Promise<void> {
  await db.delete(searchTerms).where(eq(searchTerms.taskId, task.id));
}

export async function replaceTitleTerms(db: Db, task: Owner, title: string[]): Promise<void> {
  const { terms } = await readPart(db, task.id, "first");
  await writePart(db, task, 0, [...terms.filter((term) => !isOfTitle(term)), ...title]);
}

export async function addTerms(db: Db, task: Owner, added: Iterable<string>): Promise<void> {
  const last = await readPart(db, task.id, "last");
  let { part } = last;
  let terms = new Set(last.terms);
  let bytes = Buffer.byteLength(last.terms.join(""));
  let grown = false;
  for (const term of added) {
    if (terms.has(term)) continue;
    if (bytes >= PART_BYTES) {
      if (grown) await writePart(db, task, part, terms);
      [part, terms, bytes] = [part + 1, new Set(), 0];
    }
    terms.add(term);
    bytes += Buffer.byteLength(term);
    grown = true;
  }
  if (grown) await writePart(db, task, part, terms);
}
