import { and, eq, lt, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS, HOUR_MS } from "../../base/durations.ts";
import { changedProject, type Job } from "../../base/jobs/jobs.ts";
import { type Contents, withHash } from "./contents.ts";
import { UPLOADS } from "./scopes.ts";
import { files, fileVersions } from "./tables.ts";
import { lockFiles } from "./tree.ts";

const UPLOAD_LIFE_MS = DAY_MS;
/** Deletes come in bursts, and one pass serves them all. */
const SETTLE_MS = 1000;

/** Removes expired uploads, and the contents that no version names. */
export async function collect(db: Db, contents: Contents, now = new Date()): Promise<void> {
  await db.transaction(async (tx) => {
    await lockFiles(tx);
    const expired = lt(files.updatedAt, new Date(now.getTime() - UPLOAD_LIFE_MS));
    await tx.delete(files).where(and(eq(files.storeId, UPLOADS.storeId), expired));
  });
  for await (const hashes of contents.list()) {
    for (const hash of await unnamed(db, hashes)) {
      await withHash(hash, async () => {
        // The files' lock waits out a copy that is under way. After that, only an upload could name it again.
        const still = await db.transaction((tx) => lockFiles(tx).then(() => unnamed(tx, [hash])));
        if (still.length > 0) await contents.remove(hash);
      });
    }
  }
}

async function unnamed(db: Db, hashes: string[]): Promise<string[]> {
  if (hashes.length === 0) return [];
  const named = await db
    .selectDistinct({ hash: fileVersions.hash })
    .from(fileVersions)
    .where(sql`${fileVersions.hash} = any(${sql.param(hashes)}::text[])`);
  const kept = new Set(named.map(({ hash }) => hash));
  return hashes.filter((hash) => !kept.has(hash));
}

/** Collects at the start, every hour, and soon after anything is deleted. */
export function collection(db: Db, contents: Contents): Job {
  return {
    name: "collect-files",
    everyMs: HOUR_MS,
    atStart: true,
    settleMs: SETTLE_MS,
    wakesOn: (change) => change.type === "task.deleted" || changedProject(change) !== null,
    run: () => collect(db, contents),
  };
}
