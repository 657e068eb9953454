import { existsSync } from "node:fs";
import { chmod, mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { createDb, type Db } from "../../base/db/db.ts";
import { migrate } from "../../base/db/migrate.ts";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import { stopServer } from "../../host/postgres/server.ts";
import { findProcess } from "../../host/programs/processes.ts";
import type { Report } from "../../host/programs/progress.ts";
import { isBuiltIn } from "../../work/projects/built-in.ts";
import { projects, repositories } from "../../work/projects/tables.ts";
import { forgetSandboxes } from "../../work/sandboxes/forget.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { FORMAT, layout, type Manifest, readManifest, unpack } from "./archive.ts";
import { type Database, type Place, withDatabase } from "./database.ts";
import { SCRATCH_PREFIX } from "./home.ts";

export interface Restored {
  home: string;
  createdAt: string;
  projects: number;
  tasks: number;
}

/** Makes a new installation out of a backup. It is put together aside, and moved into place when it is whole. */
export async function restore(place: Place, file: string, report: Report): Promise<Restored> {
  const { home } = place;
  if (!existsSync(file)) throw new UserError("bad_file", `There is no file ${file}.`);
  await requireEmpty(home);
  const made = await mkdir(home, { recursive: true });
  const scratch = join(home, `${SCRATCH_PREFIX}${process.pid}`);
  const draft = join(scratch, layout.files);
  try {
    await mkdir(scratch, { mode: 0o700 });
    const manifest = await open(file, scratch);
    const counts = await withDatabase({ ...place, home: draft }, report, (database) =>
      load(database, join(scratch, layout.database), manifest.home, home),
    );
    await chmod(home, 0o700);
    for (const name of await readdir(draft)) await rename(join(draft, name), join(home, name));
    return { home, createdAt: manifest.createdAt, ...counts };
  } catch (error) {
    if (made) await rm(made, { recursive: true, force: true });
    throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** What a killed restore left does not count, and is cleared. */
async function requireEmpty(home: string): Promise<void> {
  const names = existsSync(home) ? (await readdir(home)).filter((name) => name !== "lost+found") : [];
  const isLeftOver = (name: string) =>
    name.startsWith(SCRATCH_PREFIX) && !findProcess(Number(name.slice(SCRATCH_PREFIX.length)));
  if (!names.every(isLeftOver)) {
    throw new UserError("home_not_empty", `${home} is not empty. Set DESKHAND_HOME to a new or empty folder.`);
  }
  for (const name of names) {
    await stopServer(join(home, name, layout.files));
    await rm(join(home, name), { recursive: true });
  }
}

async function open(file: string, folder: string): Promise<Manifest> {
  const manifest = await unpack(file, folder)
    .then(() => readManifest(folder))
    .catch((error: unknown) => {
      if (["ENOSPC", "EDQUOT", "EACCES"].includes(codeOf(error) ?? "")) throw error;
      throw damaged(file, codeOf(error) === "ENOENT" ? `it has no ${layout.manifest}` : messageOf(error));
    });
  if (manifest.format > FORMAT) {
    throw new UserError("backup_newer", `${file} was made by a newer Deskhand. Upgrade Deskhand to restore it.`);
  }
  const missing = [layout.database, join(layout.files, "key")].find((name) => !existsSync(join(folder, name)));
  if (missing) throw damaged(file, `it has no ${missing}`);
  return manifest;
}

function damaged(file: string, why: string): UserError {
  return new UserError(
    "backup_damaged",
    `${file} is damaged, or is not a Deskhand backup (${why}). Nothing was restored.`,
  );
}

async function load(database: Database, dump: string, oldHome: string, home: string) {
  const db = createDb(database.pool);
  if ((await ownTables(db)).length > 0) {
    throw new UserError("database_not_empty", "The database at DATABASE_URL has tables already. Name an empty one.");
  }
  await database.run("pg_restore", ["--single-transaction", "--no-owner", "--no-privileges", "--no-comments", dump]);
  try {
    await migrate(database.pool);
    await forgetSandboxes(db);
    // The demo's upstream is in the data folder, and has moved with it.
    await db
      .update(repositories)
      .set({ url: sql`${home}::text || substr(${repositories.url}, length(${oldHome}::text) + 1)` })
      .where(sql`starts_with(${repositories.url}, ${`${oldHome}/`})`);
    const all = await db.select({ id: projects.id }).from(projects);
    return { projects: all.filter(({ id }) => !isBuiltIn(id)).length, tasks: await db.$count(tasks) };
  } catch (error) {
    // There were none before, so these are all the backup's.
    for (const table of await ownTables(db)) await db.execute(sql.raw(`drop table if exists ${table} cascade`));
    await db.execute(sql`drop schema if exists drizzle cascade`);
    throw error;
  }
}

async function ownTables(db: Db): Promise<string[]> {
  const found = await db.execute<{ name: string }>(
    sql`select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname in ('public', 'drizzle')`,
  );
  return found.rows.map(({ name }) => name);
}
