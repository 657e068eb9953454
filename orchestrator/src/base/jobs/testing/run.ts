import type { Db } from "../../db/db.ts";
import type { Bus } from "../../events/bus.ts";
import { createLog } from "../../log.ts";
import { createJobs, type Job, type Jobs } from "../jobs.ts";

/** Runs these on the real queue, in the test's database. */
export async function runJobs({ db, bus }: { db: Db; bus: Bus }, ...list: Job[]): Promise<Jobs> {
  const { host, port, user, database } = db.$client.options;
  const jobs = createJobs({ database: { host, port, user, database }, bus, log: createLog("silent") });
  await jobs.start(list);
  return jobs;
}
