import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { Bucket } from "../../base/bucket/bucket.ts";
import { UserError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { findProcess } from "../../host/programs/processes.ts";
import type { Report } from "../../host/programs/progress.ts";
import { bucketOf } from "../../services/storage/storage.ts";
import { bucketCopier, copyVideos, isInBucket } from "../../services/storage/transfer.ts";
import { FORMAT, layout, type Manifest, pack } from "./archive.ts";
import { type Database, type Place, withDatabase } from "./database.ts";
import { contentsOf, isCarried, requireInstallation, SCRATCH_PREFIX } from "./home.ts";
import { snapshot } from "./snapshot.ts";

export interface Saved {
  path: string;
  size: number;
  /** What is in the data folder but is not Deskhand's. */
  skipped: string[];
}

/** Writes the database and the data folder to one file, whether or not the server is running. */
export async function backUp(place: Place & Pick<Settings, "bucket">, file: string, report: Report): Promise<Saved> {
  const { home } = place;
  const path = resolve(file);
  requireInstallation(home);
  await checkTarget(path);
  const bucket = await bucketOf(place);
  await clearScratchOfKilledRuns(home);
  const scratch = join(home, `${SCRATCH_PREFIX}${process.pid}`);
  // An earlier backup of the same name is replaced only by a whole one.
  const draft = join(dirname(path), `.${basename(path)}.${newId()}`);
  try {
    await mkdir(scratch, { mode: 0o700 });
    await withDatabase(place, report, (database) => capture(database, home, bucket, scratch));
    const manifest: Manifest = { format: FORMAT, createdAt: new Date().toISOString(), home };
    await writeFile(join(scratch, layout.manifest), JSON.stringify(manifest));
    await pack(scratch, draft);
    await rename(draft, path);
    const skipped = (await contentsOf(home)).others.filter((name) => join(home, name) !== path);
    return { path, size: (await stat(path)).size, skipped };
  } finally {
    for (const each of [scratch, draft]) await rm(each, { recursive: true, force: true });
  }
}

async function capture(database: Database, home: string, bucket: Bucket | undefined, scratch: string): Promise<void> {
  const client = await database.pool.connect();
  try {
    await client.query("begin");
    const to = join(scratch, layout.files);
    // In a transaction that reads what is committed, each call exports a newer moment.
    const mark = async () => (await client.query<{ id: string }>("select pg_export_snapshot() as id")).rows[0]?.id;
    const moment = await snapshot({
      from: home,
      to,
      wanted: (path) => isCarried(path) && !(bucket && isInBucket(path)),
      mark: bucket ? bucketCopier(bucket, to, mark) : mark,
    });
    await copyVideos(home, bucket, to);
    await database.run("pg_dump", [
      ...["--format=custom", "--compress=0", `--snapshot=${moment}`, `--file=${join(scratch, layout.database)}`],
      // Jobs are only wake-ups, and the restored server makes its own.
      "--exclude-schema=bullmq",
    ]);
  } finally {
    client.release(true);
  }
}

async function checkTarget(path: string): Promise<void> {
  if (!existsSync(dirname(path))) throw new UserError("bad_file", `There is no folder ${dirname(path)}.`);
  const found = await stat(path).catch(() => undefined);
  if (found && !found.isFile()) throw new UserError("bad_file", `${path} is not a file. Name the backup's file.`);
}

async function clearScratchOfKilledRuns(home: string): Promise<void> {
  for (const name of await readdir(home)) {
    const pid = name.startsWith(SCRATCH_PREFIX) ? Number(name.slice(SCRATCH_PREFIX.length)) : 0;
    if (pid > 0 && (pid === process.pid || !findProcess(pid))) await rm(join(home, name), { recursive: true });
  }
}
