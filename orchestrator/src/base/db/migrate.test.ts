import { expect, onTestFinished, test } from "vitest";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { migrate } from "./migrate.ts";

test("a database that a newer release has migrated is refused, and left as it is", async () => {
  const { pool, close } = await createTestDatabase();
  onTestFinished(close);
  await migrate(pool);
  await pool.query(`insert into drizzle.__drizzle_migrations (hash, created_at)
    select 'next', max(created_at) + 1 from drizzle.__drizzle_migrations`);
  const applied = async () => (await pool.query("select * from drizzle.__drizzle_migrations order by id")).rows;
  const before = await applied();
  await expect(migrate(pool)).rejects.toThrow("last used by a newer Deskhand. Upgrade Deskhand, or restore a backup");
  expect(await applied()).toEqual(before);
});
