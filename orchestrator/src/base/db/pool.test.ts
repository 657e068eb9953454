import { sql } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { createLog } from "../log.ts";
import { createDb } from "./db.ts";
import { createPool } from "./pool.ts";

const database = await createTestDatabase();
const pool = createPool({ ...database.config, max: 1 }, createLog("silent"));
const db = createDb(pool);
afterAll(async () => {
  await pool.end();
  await database.close();
});

const one = async () => (await db.transaction((tx) => tx.execute(sql`select 1 as one`))).rows;

test("a connection that breaks as its transaction begins does not keep its place in the pool", async () => {
  pool.once("acquire", (client) => client.connection.stream.destroy());
  await expect(one()).rejects.toThrow("begin");
  expect(await one()).toEqual([{ one: 1 }]);
});

test("nor does one that breaks later, and it is given back only once", async () => {
  const ending = db.transaction((tx) => tx.execute(sql`select pg_terminate_backend(pg_backend_pid())`));
  await expect(ending).rejects.toThrow("Failed query");
  expect(await one()).toEqual([{ one: 1 }]);
});
