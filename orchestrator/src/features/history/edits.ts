import type { ToolCall } from "@deskhand/protocol";
import { and, desc, eq, gt, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { entries } from "../../work/threads/tables.ts";
import { without } from "../changes/warnings/edit.ts";

/** One change that an edit tool made to a file. It may show the whole file, or only what it replaced. */
export type Edit = ToolCall["diffs"][number] & { seq: number; at: Date };

const MAX_EDITS = 300;
/** A shorter part of a line is in too many others. */
const MIN_PART = 3;

/** The newest edits of files with these paths, from some folder on, newest first. */
export async function editsOf(db: Db, taskId: string, afterSeq: number, paths: string[]): Promise<Edit[]> {
  const diffs = sql`jsonb_array_elements(${entries.detail}->'tool'->'diffs') as diff`;
  const isNamed = sql`exists (select from unnest(${sql.param(paths)}::text[]) as name
    where right('/' || (diff->>'path'), length(name) + 1) = '/' || name)`;
  const rows = await db
    .select({ seq: entries.seq, at: entries.createdAt, diff: sql<ToolCall["diffs"][number]>`diff` })
    .from(entries)
    .innerJoin(diffs, isNamed)
    .where(and(eq(entries.taskId, taskId), gt(entries.seq, afterSeq)))
    .orderBy(desc(entries.seq))
    .limit(MAX_EDITS);
  return rows.map(({ diff, ...entry }) => ({ ...diff, ...entry }));
}

export const linesOf = (text: string): string[] => text.replace(/^\uFEFF/, "").split(/\r?\n/);

/** Returns a function that finds, among edits that are newest first, the one that wrote a line of the file. */
export function createEditFinder(edits: Edit[], file: string[]): (index: number) => Edit | undefined {
  const written = edits.map((edit) => {
    const lines = linesOf(edit.after);
    const added = new Set(without(lines, edit.before === null ? [] : linesOf(edit.before), String));
    // What replaces some text may begin and end in the middle of a line.
    const ends = edit.before === null ? [] : [lines[0] ?? "", lines.at(-1) ?? ""];
    const parts = ends.filter((part) => added.has(part) && part.trim().length >= MIN_PART);
    return { edit, added, parts, pairs: new Set(lines.map((line, index) => `${line}\n${lines[index + 1]}`)) };
  });

  return (index) => {
    const [above, line = "", below] = [file[index - 1], file[index], file[index + 1]];
    const having = written.filter(({ added, parts }) => added.has(line) || parts.some((part) => line.includes(part)));
    // A line such as `}` is in many edits, and its neighbours tell which.
    const fit = ({ pairs }: (typeof written)[number]) =>
      Number(pairs.has(`${above}\n${line}`)) + Number(pairs.has(`${line}\n${below}`));
    return having.sort((a, b) => fit(b) - fit(a))[0]?.edit;
  };
}
