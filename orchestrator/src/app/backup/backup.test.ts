import { randomBytes } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import tar from "tar-stream";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { createTestDatabase, type TestDatabase } from "../../host/postgres/testing/database.ts";
import { ensureQuickTasks } from "../../work/projects/built-in.ts";
import { projects, repositories } from "../../work/projects/tables.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { backUp } from "./backup.ts";
import { withDatabase } from "./database.ts";
import { restore } from "./restore.ts";

const { cache } = readSettings(process.env);
const folder = mkdtempSync(join(tmpdir(), "deskhand-backup-"));
const original = join(folder, "original");
const file = join(folder, "backup.tar.gz");
const quiet = () => {};
const CHUNK = `checkpoints/t1/chunks/${"é".repeat(110)}`;
const carried = { key: randomBytes(32), "mirrors/r1.git/HEAD": Buffer.alloc(0), [CHUNK]: randomBytes(300_000) };

const urlOf = ({ config }: TestDatabase) => `postgres://${config.user}:pw@/${config.database}?host=${config.host}`;
const embeddedAt = (name: string) => ({ home: join(folder, name), cache, databaseUrl: undefined });

async function outsideDatabase(): Promise<TestDatabase> {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  return database;
}

beforeAll(async () => {
  const left = { "installation-id": "abc", token: "t", "mirrors/r1.git/HEAD.lock": "", "notes.txt": "mine" };
  for (const [path, content] of Object.entries({ ...carried, ...left })) {
    mkdirSync(dirname(join(original, path)), { recursive: true });
    writeFileSync(join(original, path), content);
  }
  mkdirSync(join(original, "mirrors/r1.git/refs"));
  const database = await createTestDatabase();
  const db = createDb(database.pool);
  const url = join(original, "demo/app.git");
  await db.insert(projects).values({ id: "p1", name: "café" });
  await ensureQuickTasks(db, "ada");
  await db
    .insert(repositories)
    .values({ id: "r1", projectId: "p1", name: "app", url, baseBranch: "main", primary: true });
  await db.insert(tasks).values({ id: "t1", projectId: "p1", number: 1, title: "Cart", skipPlan: true });
  await db.insert(sandboxes).values({ taskId: "t1", id: "s1", state: "running", wanted: "running", runtimeId: "c1" });
  const saved = await backUp({ home: original, cache, databaseUrl: urlOf(database) }, file, quiet).finally(
    database.close,
  );
  expect(saved.skipped).toEqual(["notes.txt"]);
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

test("a backup moves from an outside database to an embedded one, and back, as a new installation", async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const moved = embeddedAt("moved");
  expect(await restore(moved, file, quiet)).toMatchObject({ projects: 1, tasks: 1 });
  const stored = await withDatabase(moved, quiet, ({ pool }) => createDb(pool).select().from(sandboxes));
  expect(stored).toMatchObject([{ id: null, runtimeId: null, state: "stopped" }]);

  const second = join(folder, "second.tar.gz");
  await backUp(moved, second, quiet);
  const outside = await outsideDatabase();
  await outside.pool.query("drop schema public, drizzle cascade; create schema public");
  const home = join(folder, "back");
  await restore({ home, cache, databaseUrl: urlOf(outside) }, second, quiet);

  expect(readdirSync(home)).toEqual(["checkpoints", "key", "mirrors"]);
  expect(readdirSync(join(home, "mirrors/r1.git"))).toEqual(["HEAD", "refs"]);
  for (const [path, content] of Object.entries(carried))
    expect(readFileSync(join(home, path)).equals(content)).toBe(true);
  expect(await createDb(outside.pool).select().from(repositories)).toMatchObject([{ url: join(home, "demo/app.git") }]);
});

async function archiveOf(header: Parameters<ReturnType<typeof tar.pack>["entry"]>[0]): Promise<Buffer> {
  const archive = tar.pack();
  archive.entry(header, "");
  archive.finalize();
  return gzipSync(await buffer(Readable.from(archive)));
}

test.each<[string, (whole: Buffer) => Buffer | Promise<Buffer>]>([
  ["is cut short", (whole) => whole.subarray(0, whole.length / 2)],
  ["lacks its last bytes", (whole) => whole.subarray(0, -3)],
  ["has a changed byte", (whole) => Buffer.from(whole.map((byte, at) => (at === 200_000 ? byte ^ 1 : byte)))],
  ["is empty", () => Buffer.alloc(0)],
  ["is some other file", () => gzipSync("hello")],
  ["is some other archive", () => archiveOf({ name: "home/notes.txt" })],
  ["names a path outside", () => archiveOf({ name: "home/../../../../escaped" })],
  ["holds a link", () => archiveOf({ name: "home/key", type: "symlink", linkname: folder })],
])("a file that %s is refused, and nothing is left", async (_, damage) => {
  const damaged = join(folder, "damaged");
  writeFileSync(damaged, await damage(readFileSync(file)));
  const before = readdirSync(folder);
  await expect(restore(embeddedAt("new/home"), damaged, quiet)).rejects.toMatchObject({ code: "backup_damaged" });
  expect(readdirSync(folder)).toEqual(before);
});

test("a restore overwrites neither a folder nor a database that is in use", async () => {
  await expect(restore(embeddedAt("original"), file, quiet)).rejects.toMatchObject({ code: "home_not_empty" });
  const outside = await outsideDatabase();
  const place = { home: join(folder, "unmade"), cache, databaseUrl: urlOf(outside) };
  await expect(restore(place, file, quiet)).rejects.toMatchObject({ code: "database_not_empty" });
  expect([existsSync(place.home), await createDb(outside.pool).$count(projects)]).toEqual([false, 0]);
});

test("a folder that holds no installation is not backed up as an empty one", async () => {
  await expect(backUp(embeddedAt("nowhere"), file, quiet)).rejects.toMatchObject({ code: "no_installation" });
});
