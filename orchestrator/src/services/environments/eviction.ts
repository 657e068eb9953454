import { isNotNull, or, sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Environments } from "./environments.ts";
import { environments as table } from "./tables.ts";

type Limits = Pick<Settings, "environmentsMb"> & { keepDays: { environments: number } };

const EVERY_MS = 60_000;
/** The key of a run for a queued sandbox, which has work to do only if the disk is short of space. */
const FOR_ROOM = "room";

/** Keeps environments within their bounds, and removes the files of deleted projects and of cut-off builds. */
export function eviction(db: Db, { archives, change }: Environments, { environmentsMb, keepDays }: Limits): Job {
  const leastUsedFirst = () =>
    db
      .select()
      .from(table)
      .where(or(isNotNull(table.built), isNotNull(table.usedAt)))
      .orderBy(sql`${table.usedAt} nulls first`);

  async function reasonToDrop(usedAt: Date | null, totalBytes: number): Promise<string | null> {
    const days = keepDays.environments;
    if (Date.now() - (usedAt?.getTime() ?? 0) > days * DAY_MS) return `no task had used it for ${days} days`;
    if (totalBytes > environmentsMb * 2 ** 20) return "others needed its room, and it was the least recently used";
    return totalBytes > 0 && (await archives.noSpace()) ? "the server's disk was nearly full" : null;
  }

  async function evict(): Promise<void> {
    await archives.keepOnly(async () => (await leastUsedFirst()).flatMap(({ built }) => built?.id ?? []));
    const rows = await leastUsedFirst();
    let totalBytes = rows.reduce((sum, { built }) => sum + (built?.bytes ?? 0), 0);
    for (const { projectId, built, usedAt } of rows) {
      const reason = await reasonToDrop(usedAt, built ? totalBytes : 0);
      if (reason === null && built) break;
      if (reason === null) continue;
      totalBytes -= built?.bytes ?? 0;
      const text = `Dropped the environment, because ${reason}.`;
      await change(projectId, (row) => {
        if (row.usedAt?.getTime() !== usedAt?.getTime() || row.built?.id !== built?.id) return null;
        // With no use on record, what a build that nobody asked for made would be dropped at once.
        const wantedBy = row.wantedBy === "person" ? row.wantedBy : null;
        return { built: null, usedAt: null, wantedBy, ...(built && { deed: ["environment.drop", text] }) };
      });
    }
  }

  const oneAtATime = pLimit(1);
  return {
    name: "environment-eviction",
    everyMs: EVERY_MS,
    atStart: true,
    wakesOn: (change) =>
      change.type === "changed"
        ? change.topic === "environment" || change.topic === "projects"
        : change.type === "sandbox.state_changed" && change.to === "queued" && FOR_ROOM,
    async run(key) {
      if (key !== FOR_ROOM || (await archives.noSpace())) await oneAtATime(evict);
    },
  };
}
