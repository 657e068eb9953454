import type { Subject } from "@deskhand/protocol";
import { and, type Column, desc, eq, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { inProjects } from "../../work/people/allowed.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { searchTerms } from "./tables.ts";
import { wantedBy } from "./terms.ts";

export interface Search {
  text: string;
  /** Keeps it to what they may see. */
  subject?: Subject;
  projectId?: string;
  limit: number;
}

export interface Hit {
  id: string;
  /** False when the title alone has every word. */
  inThread: boolean;
}

type Row = { id: string; serial: number };

/** How many of the newest tasks are tried before the index is. */
const NEWEST = 300;
const { taskId, serial, part, split } = searchTerms;

const hasAll = (terms: string[]): SQL => sql`${searchTerms.terms} @@ ${terms.join(" & ")}::tsquery`;

const within = ({ subject, projectId }: Search, column: Column) =>
  and(subject && inProjects(subject, column), projectId === undefined ? undefined : eq(column, projectId));

/** The task of that number or id, then those whose title has every word, then the rest. Each kind is newest first. */
export async function findTasks(db: Db, search: Search): Promise<Hit[]> {
  const wanted = wantedBy(search.text);
  if (wanted.length === 0) return [];
  return db.transaction(async (tx) => {
    // Postgres cannot tell how rare the start of a word is, nor that terms are costly to read, and would read them all.
    await tx.execute(sql`set local enable_seqscan = off`);
    const inTitle = hasAll(wanted.map((each) => each.inTitle));
    const first = [...(await named(tx, search)), ...(await newestWith(tx, inTitle, search))];
    const hits = new Map(first.map(({ id }) => [id, false]));
    if (hits.size < search.limit) {
      const terms = [...new Set(wanted.map(({ anywhere }) => anywhere))];
      const rest = [...(await newestWith(tx, hasAll(terms), search)), ...(await acrossParts(tx, terms, search))];
      for (const { id } of rest.sort((a, b) => b.serial - a.serial)) if (!hits.has(id)) hits.set(id, true);
    }
    return [...hits].slice(0, search.limit).map(([id, inThread]) => ({ id, inThread }));
  });
}

function named(db: Db, search: Search): Promise<Row[]> {
  const { text, limit } = search;
  const number = /^#?(\d{1,9})$/.exec(text)?.[1];
  const isNamed = or(eq(tasks.id, text), number === undefined ? undefined : eq(tasks.number, Number(number)));
  return db
    .select({ id: tasks.id, serial: tasks.serial })
    .from(tasks)
    .where(and(isNamed, eq(tasks.trial, false), within(search, tasks.projectId)))
    .orderBy(desc(tasks.serial))
    .limit(limit);
}

/** Common words are soon found among the newest tasks, and for rare ones the index has little to say. */
async function newestWith(db: Db, words: SQL, search: Search): Promise<Row[]> {
  const recent = await newestOf(db, sql`order by ${serial} desc limit ${NEWEST}`, search, words);
  return recent.length === search.limit ? recent : newestOf(db, sql`where ${words} offset 0`, search);
}

/** The words of a split task may each be in another part. */
function acrossParts(db: Db, terms: string[], search: Search): Promise<Row[]> {
  const holders = terms.map((term) => sql`select ${taskId} from ${searchTerms} where ${split} and ${hasAll([term])}`);
  return newestOf(db, sql`where ${taskId} = any (array(${sql.join(holders, sql` intersect `)})) offset 0`, search);
}

/** `candidates` ends in a limit or an offset, which makes Postgres choose them first, by their own index. */
function newestOf(db: Db, candidates: SQL, search: Search, words?: SQL): Promise<Row[]> {
  return db
    .select({ id: sql<string>`task_id`, serial: sql`serial`.mapWith(Number) })
    .from(sql`(select * from ${searchTerms} ${candidates}) as search_terms`)
    .where(and(eq(part, 0), within(search, searchTerms.projectId), words))
    .orderBy(desc(serial))
    .limit(search.limit);
}
