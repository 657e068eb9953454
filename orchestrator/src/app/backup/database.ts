import { join } from "node:path";
import pg from "pg";
import { type Login, loginOf, poolConfigOf } from "../../base/db/address.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { startEmbeddedPostgres } from "../../host/postgres/embedded.ts";
import { ensurePostgresPrograms } from "../../host/postgres/programs.ts";
import { run } from "../../host/programs/command.ts";
import type { Report } from "../../host/programs/progress.ts";

export type Place = Pick<Settings, "home" | "cache" | "databaseUrl">;

export interface Database {
  pool: pg.Pool;
  run(program: "pg_dump" | "pg_restore", args: string[]): Promise<void>;
}

/** Uses `DATABASE_URL`, or the embedded Postgres: the running server's, or one that is started for the purpose. */
export async function withDatabase<T>(
  { home, cache, databaseUrl }: Place,
  report: Report,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const programs = await ensurePostgresPrograms(cache, report);
  const embedded = databaseUrl ? undefined : await startEmbeddedPostgres({ home, cache, report });
  const pool = new pg.Pool(embedded?.config ?? { ...poolConfigOf(databaseUrl ?? ""), connectionTimeoutMillis: 15_000 });
  // A lost connection fails the next query, which is where it is reported.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  try {
    await pool.query("select").catch((error) => {
      throw new UserError("database_unreachable", `The database does not answer: ${messageOf(error)}.`);
    });
    const { address, env } = embedded ? fromConfig(embedded.config) : loginOf(databaseUrl ?? "");
    return await work({
      pool,
      async run(program, args) {
        await run([join(programs, "bin", program), "--no-password", `--dbname=${address}`, ...args], { env });
      },
    });
  } finally {
    await pool.end();
    await embedded?.stop();
  }
}

function fromConfig({ host, port, user, database = "" }: pg.PoolConfig): Login {
  return { address: database, env: { PGHOST: host, PGPORT: String(port), PGUSER: user } };
}
