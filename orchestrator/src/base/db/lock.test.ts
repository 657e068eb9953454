import { expect, onTestFinished, test } from "vitest";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { awaitActiveLock, takeActiveLock } from "./lock.ts";

const HOLDERS = `select pid from pg_locks
  where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())`;

test("one server holds the lock, keeps it over a cut connection, and hands it to the one that waits", async () => {
  const { pool, config, close } = await createTestDatabase();
  onTestFinished(close);
  const holders = async () => (await pool.query<{ pid: number }>(HOLDERS)).rows.map(({ pid }) => pid);

  const first = await takeActiveLock(config);
  expect(await takeActiveLock(config)).toBeNull();

  const [cut] = await holders();
  await pool.query("select pg_terminate_backend($1)", [cut]);
  await expect.poll(async () => (await holders()).filter((pid) => pid !== cut), { timeout: 30_000 }).toHaveLength(1);
  expect(await takeActiveLock(config)).toBeNull();

  const waiting = awaitActiveLock(config);
  await first?.release();
  const second = await waiting;
  expect(await takeActiveLock(config)).toBeNull();
  await second.release();
});
