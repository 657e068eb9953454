import { cut, type ThreadFile } from "@deskhand/protocol";
import { and, asc, desc, eq, gt, not, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { entries } from "../../work/threads/tables.ts";
import type { Command } from "./own-runs.ts";

/** What a summary takes from a task's thread, each list oldest first. */
export interface Excerpts {
  asked: string[];
  commands: Command[];
  screenshots: ThreadFile[];
  /** The agent's replies that speak of merging, since a person last wrote. */
  onMerging: string[];
}

const MAX_LATER_MESSAGES = 10;
const MAX_MESSAGE = 8000;
const MAX_COMMANDS = 1000;
const MAX_SCREENSHOTS = 6;
const MAX_REPLIES = 10;

const { seq, text, detail } = entries;
const has = (fields: object) => sql`${detail} @> ${JSON.stringify(fields)}::jsonb`;
const byPerson = and(has({ kind: "message", author: "person" }), sql`${detail}->>'delivery' <> 'withdrawn'`);

export async function readExcerpts(db: Db, taskId: string): Promise<Excerpts> {
  const those = (...conditions: (SQL | undefined)[]) =>
    and(eq(entries.taskId, taskId), not(entries.abandoned), ...conditions);
  async function newest<T>(value: SQL<T>, limit: number, ...conditions: (SQL | undefined)[]) {
    const where = those(...conditions);
    return (await db.select({ seq, value }).from(entries).where(where).orderBy(desc(seq)).limit(limit)).reverse();
  }
  const values = <T>(rows: { value: T }[]) => rows.map(({ value }) => value);
  const whole = sql<string>`${text}`;

  const first = await db.select({ seq, value: whole }).from(entries).where(those(byPerson)).orderBy(asc(seq)).limit(1);
  const asked = [...first, ...(await newest(whole, MAX_LATER_MESSAGES, byPerson, gt(seq, first[0]?.seq ?? 0)))];
  const command = sql<Command>`json_build_object(
    'title', ${detail}->'tool'->'title', 'status', ${detail}->'tool'->'status', 'output', right(${text}, 2000))`;
  const [commands, screenshots, onMerging] = await Promise.all([
    newest(command, MAX_COMMANDS, has({ tool: { kind: "execute" } })),
    newest(sql<ThreadFile>`${detail}->'file'`, MAX_SCREENSHOTS, has({ screenshot: true })),
    newest(whole, MAX_REPLIES, has({ kind: "reply" }), gt(seq, asked.at(-1)?.seq ?? 0), sql`${text} ~* 'merg|ship'`),
  ]);
  return {
    asked: values(asked).map((message) => cut(message, MAX_MESSAGE)),
    commands: values(commands),
    screenshots: values(screenshots),
    onMerging: values(onMerging),
  };
}
