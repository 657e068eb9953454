import { eq, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { describeBytes } from "../../base/sizes.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { Scope } from "./scopes.ts";
import { files, fileVersions, stores } from "./tables.ts";

export const MB = 1024 * 1024;

export async function quotaOf(db: Db, { projectId }: Scope): Promise<number | null> {
  return projectId === null ? null : (await findSettings(db, projectId)).filesQuotaMb * MB;
}

/** The size of every version of these files. */
export async function bytesOf(db: Db, where: SQL | undefined): Promise<number> {
  const [row] = await db
    .select({ bytes: sql`coalesce(sum(${fileVersions.size}), 0)`.mapWith(Number) })
    .from(fileVersions)
    .innerJoin(files, eq(files.id, fileVersions.fileId))
    .where(where);
  return row?.bytes ?? 0;
}

export function overQuota(quota: number, used: number): UserError {
  const message = `The project's stored files would pass its quota of ${describeBytes(quota)}, of which ${describeBytes(used)} is used. Delete some, or raise the quota in its settings.`;
  return new UserError("quota", message, { status: 413 });
}

/** What is used, counted exactly only if `wanted` more bytes might not fit. */
export async function usedBefore(db: Db, { storeId }: Scope, quota: number, wanted: number): Promise<number> {
  const [store] = await db.select().from(stores).where(eq(stores.id, storeId));
  const atMost = store?.bytesAtMost ?? 0;
  return atMost + wanted <= quota ? atMost : bytesOf(db, eq(files.storeId, storeId));
}

/** Call it with the files' lock held, before adding the bytes. */
export async function charge(tx: Db, scope: Scope, bytes: number): Promise<void> {
  const quota = await quotaOf(tx, scope);
  if (quota === null || bytes === 0) return;
  const used = await usedBefore(tx, scope, quota, bytes);
  if (used + bytes > quota) throw overQuota(quota, used);
  await tx
    .update(stores)
    .set({ bytesAtMost: used + bytes })
    .where(eq(stores.id, scope.storeId));
}
