import { randomBytes } from "node:crypto";
import pg from "pg";
import { inject } from "vitest";
import { migrate } from "../../../base/db/migrate.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { ensureServer } from "../server.ts";
import type {} from "./global-setup.ts";

const TEMPLATE = "migrated";

export interface TestDatabase {
  pool: pg.Pool;
  config: pg.PoolConfig;
  /** Ends the pool and drops the database. */
  close(): Promise<void>;
}

/** A fresh, migrated database on this Vitest run's own Postgres. */
export async function createTestDatabase(): Promise<TestDatabase> {
  const { cache } = readSettings(process.env);
  const server = await ensureServer({ home: inject("postgresHome"), cache, durable: false });
  const database = `test_${randomBytes(8).toString("hex")}`;
  await administer(server, async (admin) => {
    await admin.query("select pg_advisory_lock(1)");
    await ensureTemplate(server, admin);
    await admin.query(`create database ${database} template ${TEMPLATE}`);
  });
  const config = { ...server, database };
  const pool = openPool(config);
  return {
    pool,
    config,
    async close() {
      if (!pool.ending) await pool.end();
      await administer(server, (admin) => admin.query(`drop database if exists ${database} with (force)`));
    },
  };
}

async function ensureTemplate(server: pg.PoolConfig, admin: pg.Client): Promise<void> {
  if ((await admin.query("select from pg_database where datname = $1", [TEMPLATE])).rowCount) return;
  await admin.query("drop database if exists draft with (force)");
  await admin.query("create database draft");
  const pool = openPool({ ...server, database: "draft" });
  await migrate(pool).finally(() => pool.end());
  await admin.query(`alter database draft rename to ${TEMPLATE}`);
}

/** Dropping a database cuts its idle connections, which is no failure of a test. */
function openPool(config: pg.PoolConfig): pg.Pool {
  return new pg.Pool(config).on("error", () => {});
}

async function administer(server: pg.PoolConfig, work: (admin: pg.Client) => Promise<unknown>): Promise<void> {
  const admin = new pg.Client(server);
  await admin.connect();
  await work(admin).finally(() => admin.end());
}
