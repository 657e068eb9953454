import type { CheckLog } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import { createLiveLog, type LiveLog } from "../../engine/project-sandboxes/live-log.ts";
import { checkLogs } from "./tables.ts";

export interface LogKey {
  taskId: string;
  name: string;
  onBase: boolean;
}

export type Written = Omit<CheckLog, "running">;

export interface Logs {
  /** The log is read from memory during the work, and then stored in place of the last one. */
  during<T>(key: LogKey, work: (log: LiveLog) => Promise<T>): Promise<T>;
  read(key: LogKey): Promise<Written>;
}

export const NOTHING_WRITTEN: Written = { run: null, text: "", end: 0 };

export function createLogs(db: Db): Logs {
  const live = new Map<string, () => Written>();
  const idOf = ({ taskId, name, onBase }: LogKey) => `${taskId} ${onBase} ${name}`;
  const target = [checkLogs.taskId, checkLogs.name, checkLogs.onBase];

  return {
    async during(key, work) {
      const [run, log] = [newId(), createLiveLog()];
      const read = () => ({ run, ...log.read() });
      live.set(idOf(key), read);
      try {
        const result = await work(log);
        const set = read();
        await db
          .insert(checkLogs)
          .values({ ...key, ...set })
          .onConflictDoUpdate({ target, set });
        return result;
      } finally {
        live.delete(idOf(key));
      }
    },

    async read(key) {
      const read = live.get(idOf(key));
      if (read) return read();
      const [stored] = await db
        .select({ run: checkLogs.run, text: checkLogs.text, end: checkLogs.end })
        .from(checkLogs)
        .where(and(eq(checkLogs.taskId, key.taskId), eq(checkLogs.name, key.name), eq(checkLogs.onBase, key.onBase)));
      return stored ?? NOTHING_WRITTEN;
    },
  };
}
