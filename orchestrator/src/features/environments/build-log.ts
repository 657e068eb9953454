import type { EnvironmentLog } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import { createLiveLog, type LiveLog, textAfter } from "../../engine/project-sandboxes/live-log.ts";
import { environmentLogs } from "../../services/environments/tables.ts";

export type Written = Pick<EnvironmentLog, "build" | "text" | "end">;

/** The log of one build. It is read from memory while the build runs, and stored when that ends. */
export interface BuildLog extends LiveLog {
  read(): Written;
  store(): Promise<void>;
}

export const NOTHING_WRITTEN: Written = { build: null, text: "", end: 0 };

export function createBuildLog(db: Db, projectId: string): BuildLog {
  const [build, log] = [newId(), createLiveLog()];
  const read = () => ({ build, ...log.read() });
  return {
    ...log,
    read,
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
  return { ...log, text: textAfter(log, seen.build === log.build ? seen.end : 0) };
}
