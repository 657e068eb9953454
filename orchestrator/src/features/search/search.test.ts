import { readMigrationFiles } from "drizzle-orm/migrator";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { assets } from "../../base/assets.ts";
import { createDb } from "../../base/db/db.ts";
import { createLog } from "../../base/log.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { addEntry, changeEntry, foldPieces } from "../../work/threads/entries.ts";
import { addPiece } from "../../work/threads/pieces.ts";
import { search } from "./feature.ts";

function searchOn(pool) {
  const rig = createRig(createDb(pool));
  const { find, jobs } = search({ ...rig, log: createLog("silent") });
  /** The job runs first, since a search does not wait long for it. */
  async function matches(projectId: string | undefined, text: string, limit = 20) {
    await jobs[0].run("");
    return (await find({ projectId, text, limit })).matches;
  }
  const titles = async (projectId: string | undefined, text: string, limit = 20) =>
    (await matches(projectId, text, limit)).map(({ task }) => task.title);
  return { rig, matches, titles };
}

const database = await createTestDatabase();
const { rig, matches, titles } = searchOn(database.pool);
afterAll(() => database.close());

const add = (projectId: string, title: string, prompt = "Do it") => rig.add(projectId, { title, prompt, start: false });
const reply = ({ id }, text: string) =>
  withTask(rig.transact, id, (task) => addEntry(task, crypto.randomUUID(), text, { kind: "reply" }));

test("a running task behind 105 newer ones is listed as live, and found by its title and by its thread", async () => {
  const projectId = await rig.addProject();
  const old = await rig.add(projectId, { title: "Mend the ledger" });
  await reply(old, "The fault was in parseInvoice, which drops the last cent.");
  for (let number = 0; number < 105; number++) await add(projectId, `Chore ${number}`);

  expect(await rig.views.list({ projectId, live: true, limit: 100 })).toMatchObject([{ id: old.id }]);
  for (const text of ["ledger", "EDGE", "invoice", "parseinv", "ledger cent", "#1", old.id]) {
    expect((await titles(projectId, text))[0], text).toBe("Mend the ledger");
  }
  expect(await titles(projectId, "ledger chore")).toEqual([]);
  expect(await matches(projectId, "drops")).toMatchObject([{ excerpt: expect.stringContaining("drops the last") }]);
  expect(await titles(projectId, "chore", 2)).toEqual(["Chore 104", "Chore 103"]);
}, 120_000);

test("titles come before threads, and a project's search keeps to it", async () => {
  const [projectId, other] = [await rig.addProject(), await rig.addProject()];
  await add(projectId, "Walrus");
  await add(projectId, "Newer", "About the walrus");
  await add(other, "Another walrus");
  expect(await titles(projectId, "walrus")).toEqual(["Walrus", "Newer"]);
  expect(await titles(undefined, "walrus")).toEqual(["Another walrus", "Walrus", "Newer"]);
});

test.each([
  ["請求書の合計を直してください。", ["請求書", "合計", "直", "合計を直して", "ださい"], ["合計書", "請合"]],
  ["ログイン画面でAPIキーがﾊﾞｸﾞる", ["ログイン", "api", "キー", "バグ", "ＡＰＩキー"], ["ハグ"]],
  ["修复登录页面的错误", ["登录", "页面的错误"], ["登出"]],
  ["청구서의 합계를 고치세요", ["청구서", "합계"], ["합격"]],
  ["แก้ไขยอดรวมของใบแจ้งหนี้", ["ยอดรวม"], ["ภาษี"]],
  ["Исправь СЧЁТ, ΟΔΌΣ", ["счет", "исправ", "οδος"], ["счета"]],
  ["أصلح الفاتورة, चालान ठीक करें", ["الفاتورة", "चालान"], ["चलन"]],
  ["Cafe\u0301 an der Straße in İzmir 🚀", ["café", "CAFE", "strasse", "izmir", "🚀"], ["🐛"]],
])("%s is found in a title and in a thread", async (text, present, absent) => {
  const projectId = await rig.addProject();
  await add(projectId, text);
  await add(projectId, "Thread", text);
  for (const words of present) expect(await titles(projectId, words), words).toEqual([text, "Thread"]);
  for (const words of absent) expect(await titles(projectId, words), words).toEqual([]);
});

test("what a person types is never an operator", async () => {
  const projectId = await rig.addProject();
  await add(projectId, "One", "It's 100% in C:\\temp\\a_b.txt");
  await add(projectId, "Two", "apples");
  for (const text of ["it's", "100%", "C:\\temp\\a_b.txt", "!temp", "temp:* & ('"]) {
    expect(await titles(projectId, text), text).toEqual(["One"]);
  }
  for (const text of ["%", "_", "'", "\\", ":*", "temp | apples", "temp OR apples", "\0", "\ud800"]) {
    expect(await titles(projectId, text), text).toEqual([]);
  }
});

test("any word of any text finds its task", async () => {
  const word = fc.string({ unit: "grapheme", minLength: 1, maxLength: 8 });
  const letter = fc.constantFrom(..."aZéßЖ語のカ한ก7");
  const property = fc.asyncProperty(word, word, letter, word, async (before, noise, letter, after) => {
    const projectId = await rig.addProject();
    await add(projectId, "It", `${before} ${noise}${letter} ${after}`);
    expect(await titles(projectId, `${noise}${letter}`)).toEqual(["It"]);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
}, 120_000);

test("search follows a new title, a changed entry, a streamed reply and a deletion", async () => {
  const projectId = await rig.addProject();
  const task = await add(projectId, "Heron");
  const [changing, streaming] = [await reply(task, "Running"), await reply(task, "Looking for the pel")];
  expect(await titles(projectId, "heron running")).toEqual(["Heron"]);

  await rig.workflow.update(task.id, { title: "Stork" });
  await withTask(rig.transact, task.id, async (locked) => {
    await changeEntry(locked, changing, { text: "Found an ibis" });
    await addPiece(locked, streaming, "ican");
    await foldPieces(locked);
  });
  expect(await titles(projectId, "stork ibis pelican")).toEqual(["Stork"]);
  expect(await titles(projectId, "heron")).toEqual([]);

  await rig.workflow.remove(task.id);
  expect(await titles(projectId, "stork")).toEqual([]);
});

test("words that were edited out of a prompt no longer find its task", async () => {
  const projectId = await rig.addProject();
  const task = await add(projectId, "Otter", "Sign in with hunter2");
  await reply(task, "A badger");
  expect(await titles(projectId, "hunter2")).toEqual(["Otter"]);

  await rig.workflow.update(task.id, { prompt: "Sign in with the secret" });
  expect(await titles(projectId, "hunter2")).toEqual([]);
  expect(await titles(projectId, "otter secret badger")).toEqual(["Otter"]);
});

test("words are found together however far apart they are in a thread of more than a megabyte", async () => {
  const projectId = await rig.addProject();
  const task = await add(projectId, "Long", "It begins with an aardvark");
  for (const batch of ["a", "b", "c"]) {
    await reply(task, Array.from({ length: 12_000 }, (_, n) => `${batch}${n}`.padEnd(38, "x")).join(" "));
  }
  await reply(task, "It ends with a zebra");
  expect(await titles(projectId, "long aardvark b7777x zebra")).toEqual(["Long"]);
  expect(await titles(projectId, "aardvark okapi")).toEqual([]);
}, 120_000);

test("a task that release 0.1.0 stored is found", async () => {
  const { pool, close } = await createTestDatabase();
  onTestFinished(close);
  const [first, ...later] = readMigrationFiles({ migrationsFolder: assets.migrations }).map(({ sql }) =>
    sql.join("\n"),
  );
  await pool.query(`drop schema public cascade; create schema public; ${first};
    insert into projects (id, name) values ('p', 'shop');
    insert into tasks (id, project_id, number, title, skip_plan, last_seq) values ('t', 'p', 1, 'Old work', true, 1);
    insert into sandboxes (task_id) values ('t');
    insert into entries (task_id, seq, key, id, text, detail, open)
      values ('t', 1, 'k', 'e', '合計を直した', '{"kind": "reply"}', false)`);
  for (const sql of later) await pool.query(sql);
  expect(await searchOn(pool).titles("p", "old 合計")).toEqual(["Old work"]);
});
