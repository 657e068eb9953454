import { stripVTControlCharacters } from "node:util";
import type { EnvironmentLog } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { newId } from "../../base/ids.ts";
import { environmentLogs } from "../../services/environments/tables.ts";

export type Written = Pick<EnvironmentLog, "build" | "text" | "end">;

/** The log of one build. It is read from memory while the build runs, and stored when that ends. */
export interface BuildLog {
  write(output: string): void;
  /** A line of Deskhand's own. */
  say(sentence: string): void;
  read(): Written;
  store(): Promise<void>;
}

export const MAX_LOG_CHARACTERS = 256_000;
export const NOTHING_WRITTEN: Written = { build: null, text: "", end: 0 };

export function createBuildLog(db: Db, projectId: string): BuildLog {
  const build = newId();
  let [text, end] = ["", 0];
  const read = () => ({ build, text: storable(text), end });

  function write(output: string): void {
    const plain = stripVTControlCharacters(output.slice(-MAX_LOG_CHARACTERS)).replace(/\r\n?/g, "\n");
    text = (text + plain).slice(-MAX_LOG_CHARACTERS);
    end += plain.length;
  }

  return {
    write,
    read,
    say: (sentence) => write(`${text === "" || text.endsWith("\n") ? "" : "\n"}${sentence}\n`),
    async store() {
      const values = { projectId, ...read() };
      await db
        .insert(environmentLogs)
        .values(values)
        .onConflictDoUpdate({ target: environmentLogs.projectId, set: values });
    },
  };
}

export async function storedLog(db: Db, projectId: string): Promise<Written> {
  const [row] = await db.select().from(environmentLogs).where(eq(environmentLogs.projectId, projectId));
  return row ? { build: row.build, text: row.text, end: row.end } : NOTHING_WRITTEN;
}

/** Without what a reader has seen of this same build. */
export function unseen(log: Written, seen: { build?: string; end?: number }): Written {
  const fresh = seen.build === log.build ? Math.max(0, log.end - (seen.end ?? 0)) : log.end;
  return { ...log, text: log.text.slice(Math.max(0, log.text.length - fresh)) };
}
