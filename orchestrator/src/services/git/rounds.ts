import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { inParallel } from "../../base/in-parallel.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import { repositories } from "../../work/projects/tables.ts";
import type { Context } from "./context/context.ts";
import { openMirror } from "./core/mirror.ts";
import { KEPT_SPECS_REF, workRef } from "./core/refs.ts";
import type { Fetcher } from "./mirror/fetcher.ts";
import { settle } from "./mirror/settle.ts";
import { clearLeftovers, repack } from "./mirror/upkeep.ts";

/** Finishes or removes what a killed orchestrator left in the mirrors. One bad mirror does not stop the others. */
export async function recover(context: Context, root: string): Promise<void> {
  await mkdir(root, { recursive: true, mode: 0o700 });
  const names = (await readdir(root)).filter((name) => name.endsWith(".git"));
  const rows = await context.db.select().from(repositories);
  const recoverOne = async (name: string) => {
    const path = join(root, name);
    const repository = rows.find(({ id }) => `${id}.git` === name);
    if (repository) {
      await clearLeftovers(path);
      await settle(context, repository);
    } else if ((await openMirror(path).refs(workRef(""), KEPT_SPECS_REF)).size === 0) {
      // One that holds work stays: the server may only have been started on the wrong database.
      await rm(path, { recursive: true, force: true });
    }
  };
  const warn = (mirror: string) => (err: unknown) => context.log.warn({ err, mirror }, "Could not recover a mirror");
  await inParallel(names, (name) => recoverOne(name).catch(warn(name)));
}

/** Fetches each repository, and repacks it when due. */
export function keepFresh(context: Context, fetcher: Fetcher, everyMs: number): Job {
  const fetching = pLimit(4);
  const packing = pLimit(1);
  const toFetch = new Set<string>();
  const toPack = new Set<string>();
  const once = (waiting: Set<string>, id: string, what: string, work: () => Promise<void>) => {
    if (waiting.has(id)) return;
    waiting.add(id);
    context.background(
      what,
      work().finally(() => waiting.delete(id)),
    );
  };
  const round = async () => {
    for (const { id } of await context.db.select({ id: repositories.id }).from(repositories)) {
      once(toFetch, id, "fetch", () => fetching(() => fetcher.fetch(id, Date.now() - everyMs / 2)));
      once(toPack, id, "repack", () => packing(() => repack(context, context.mirror(id))));
    }
  };
  return { name: "mirrors", everyMs, run: round };
}
