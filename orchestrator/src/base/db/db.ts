import { drizzle, type NodePgQueryResultHKT } from "drizzle-orm/node-postgres";
import type { PgDatabase } from "drizzle-orm/pg-core";
import type pg from "pg";

/** The database, or a transaction on it. */
export type Db = PgDatabase<NodePgQueryResultHKT>;

export function createDb(pool: pg.Pool): Db {
  return drizzle(pool);
}
