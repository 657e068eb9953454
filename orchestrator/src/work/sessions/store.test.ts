import { FIRST_PERSON } from "@deskhand/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createBus } from "../../base/events/bus.ts";
import { DESKHAND } from "../../base/events/facts.ts";
import { createTransact } from "../../base/events/transact.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { openSessionStore } from "./store.ts";
import { type SessionRow, sessions } from "./tables.ts";

async function open() {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  const db = createDb(database.pool);
  const store = await openSessionStore(db, createTransact(db, createBus()), "era");
  const begin = (hash: string, method: SessionRow["method"] = "link") =>
    store.begin({ userId: FIRST_PERSON, hash, method, device: "Firefox" }, DESKHAND, "Signed in.");
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  return { database, db, store, begin, pass: (days: number) => vi.setSystemTime(Date.now() + days * 24 * 3600_000) };
}

test("use keeps a session going, but not one from single sign-on", async () => {
  const { db, store, begin, pass } = await open();
  const all = [begin("used"), begin("idle"), begin("sign-on", "sign_on")];
  await Promise.all(all.map(({ saved }) => saved));
  const inForce = (...hashes: string[]) => hashes.filter((hash) => store.use(hash));
  pass(6);
  expect(inForce("used", "sign-on")).toEqual(["used", "sign-on"]);
  pass(2);
  expect(inForce("used", "sign-on")).toEqual(["used"]);
  pass(29);
  expect(inForce("used", "idle")).toEqual(["used"]);

  await store.endExpired();
  expect(all.map(({ ended }) => ended.aborted)).toEqual([false, true, true]);
  expect(await db.select().from(sessions)).toMatchObject([{ hash: "used" }]);
});

test("a person's 101st session ends the one that was used least lately", async () => {
  const { store, begin, pass } = await open();
  for (let count = 0; count <= 100; count++) {
    await begin(String(count)).saved;
    pass(0.01);
    store.use("0");
  }
  expect([store.list().length, !!store.use("0"), !!store.use("1")]).toEqual([100, true, false]);
});

test("a session is in force though the database is away", async () => {
  const { database, store, begin } = await open();
  await database.pool.end();
  await expect(begin("unsaved").saved).rejects.toThrow();
  expect(store.use("unsaved")).toBeDefined();
});
