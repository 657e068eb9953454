import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { collect } from "./collect.ts";
import { openDiskContents } from "./disk-contents.ts";
import { pageOf } from "./queries.ts";
import { projectScope, taskScope } from "./scopes.ts";
import { MAX_SCREENSHOTS, saveScreenshot } from "./screenshots.ts";
import { createStoredFiles } from "./stored.ts";
import { files } from "./tables.ts";

const database = await createTestDatabase();
const folder = await mkdtemp(join(tmpdir(), "deskhand-stored-"));
afterAll(() => Promise.all([database.close(), rm(folder, { recursive: true })]));

async function setUp() {
  const rig = createRig(createDb(database.pool));
  const { id, projectId } = await rig.add(await rig.addProject());
  const scope = taskScope(projectId, id);
  const contents = await openDiskContents(folder);
  const stored = createStoredFiles({ ...rig, contents, settings: { maxFileMb: 1 }, collectSoon() {} });
  const put = (path, words) => stored.put(scope, path, { size: null, bytes: Readable.from([Buffer.from(words)]) });
  return { rig, taskId: id, projectId, scope, contents, stored, put };
}

test("slow storage holds up no other file, and contents that are being removed can be stored again", async () => {
  const { rig, scope, contents, stored, put } = await setUp();
  await put("old.txt", "Twice");
  await stored.remove(scope, "old.txt", false);

  let again = Promise.resolve();
  async function remove(hash) {
    again = put("new.txt", "Twice");
    await put("other.txt", "Other");
    await contents.remove(hash);
  }
  await collect(rig.db, { ...contents, remove });

  const { hash, size } = await again;
  expect(await text(await stored.read(hash, { start: 0, length: size }))).toBe("Twice");
});

test("a folder is paged in natural order when that is asked for", async () => {
  const { rig, scope, put } = await setUp();
  const names = [
    "0",
    "9",
    "10",
    "100",
    "Apple",
    "apple",
    "Éclair",
    "file02",
    "file2",
    "file10",
    "v1.9",
    "v1.10",
    "Zebra",
  ];
  for (const name of [...names, "zoo/inner"]) await put(`é 1/${name}`, name);
  const seen = [];
  for (let after = ""; after !== null; ) {
    const page = await pageOf(rig.db, scope, { path: "é 1", recursive: false, order: "natural", after, limit: 1 });
    seen.push(...page.rows.map(({ path }) => path.split("/").at(-1)));
    after = page.next;
  }
  expect(seen).toEqual(["zoo", ...names]);
});

test("a guarded move is refused only if it takes an output out of the Library", async () => {
  const { rig, projectId, scope, stored, put } = await setUp();
  const project = projectScope(projectId);
  const guarded = { guardLibrary: true };
  const { id } = await put("outputs/report.txt", "Report");
  await put("outputs/notes.txt", "Notes");
  await rig.db.update(files).set({ output: true }).where(eq(files.id, id));

  await stored.move(scope, "outputs", scope, "results", guarded);
  await stored.move(scope, "results/notes.txt", project, "notes.txt", guarded);
  await expect(stored.move(scope, "results", project, "kept/results", guarded)).rejects.toMatchObject({
    code: "leaves_library",
    details: { count: 1 },
  });
  expect(await stored.move(scope, "results/report.txt", project, "report.txt")).toMatchObject({ output: false });
});

test("a task keeps only so many screenshots, of a bounded size, and deleting one makes room", async () => {
  const { rig, taskId, projectId, scope, stored, put } = await setUp();
  const caller = { taskId, projectId, epoch: 0 };
  const save = (name, size = 3) =>
    saveScreenshot(rig.db, stored, caller, name, { size, bytes: Readable.from([Buffer.from("PNG")]) });
  await expect(save("page.html")).rejects.toThrow("is a .png");
  await expect(save("../page.png")).rejects.toThrow("is a .png");
  await expect(save("huge.png", 4_000_000)).rejects.toThrow("at most");
  const first = await put("screenshots/1.png", "PNG");
  const copy = (_, index) => ({ ...first, id: `${first.id}-${index}`, path: `${first.path}-${index}` });
  await rig.db.insert(files).values(Array.from({ length: MAX_SCREENSHOTS - 2 }, copy));
  await save("last.png");
  await expect(save("last.png")).rejects.toThrow("already");
  await expect(save("more.png")).rejects.toThrow("keeps 200 screenshots");
  await stored.remove(scope, "screenshots/1.png", false);
  expect(await save("more.png")).toMatchObject({ size: 3, output: false });
});
