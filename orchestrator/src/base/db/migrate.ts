import { readMigrationFiles } from "drizzle-orm/migrator";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate as apply } from "drizzle-orm/node-postgres/migrator";
import type pg from "pg";
import { assets } from "../assets.ts";
import { UserError } from "../errors.ts";

const config = { migrationsFolder: assets.migrations };

/** Drizzle's migrator takes no lock, and is content with a database that is ahead of it. */
export async function migrate(pool: pg.Pool): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query("select pg_advisory_lock(hashtext('deskhand:migrate'))");
    await refuseNewer(client);
    await apply(drizzle(client), config);
  } finally {
    // Closing the connection frees the lock, whatever state it is in.
    client.release(true);
  }
}

async function refuseNewer(client: pg.PoolClient): Promise<void> {
  const table = await client.query("select 1 where to_regclass('drizzle.__drizzle_migrations') is not null");
  if (table.rowCount === 0) return;
  const known = Math.max(...readMigrationFiles(config).map((migration) => migration.folderMillis));
  const newer = await client.query("select 1 from drizzle.__drizzle_migrations where created_at > $1", [known]);
  if (newer.rowCount === 0) return;
  throw new UserError(
    "database_newer",
    "This database was last used by a newer Deskhand. Upgrade Deskhand, or restore a backup made by this version.",
  );
}
