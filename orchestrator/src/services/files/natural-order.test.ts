import { sql } from "drizzle-orm";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { naturalKey } from "./natural-order.ts";

test.each(["SQL_ASCII", "LATIN1"])("a database in %s sorts names by their bytes", async (encoding) => {
  const usual = await createTestDatabase();
  const database = `${usual.config.database}_other`;
  const options = `template template0 encoding '${encoding}' locale_provider libc locale 'C'`;
  await usual.pool.query(`create database ${database} ${options}`);
  const pool = new pg.Pool({ ...usual.config, database });
  onTestFinished(async () => {
    await pool.end();
    await usual.pool.query(`drop database ${database}`);
    await usual.close();
  });

  const name = Buffer.from("日本 2");
  const { rows } = await createDb(pool).execute(sql`select ${naturalKey(sql`${name}::bytea`)} as key`);
  expect(rows).toEqual([{ key: name }]);
});
