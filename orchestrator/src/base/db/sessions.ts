import pg from "pg";
import { codeOf, messageOf, UserError } from "../errors.ts";

/**
 * Throws, with the remedy, unless the database answers and gives each connection a session of its own. A pooler in
 * transaction mode lends one for a transaction only, so the active server's lock would hold nobody off.
 */
export async function requireOwnSessions(config: pg.ClientConfig): Promise<void> {
  const isOwn = await hasOwnSessions(config).catch((error: unknown) => {
    throw new UserError(
      "no_database",
      `The database does not answer (${messageOf(error) || codeOf(error)}). Check DATABASE_URL, or unset it to use the embedded Postgres.`,
    );
  });
  if (isOwn) return;
  throw new UserError(
    "database_pooled",
    "DATABASE_URL leads to a pooler in transaction mode, which cannot hold Deskhand's locks. Use Postgres's own address, or a pooler in session mode.",
  );
}

/** Such a pooler shows itself by serving two connections from one session, or one connection from two. */
async function hasOwnSessions(config: pg.ClientConfig): Promise<boolean> {
  const open = () => new pg.Client({ ...config, connectionTimeoutMillis: 20_000 }).on("error", () => {});
  const [one, other] = [open(), open()];
  try {
    await one.connect();
    await other.connect();
    const first = await sessionOf(one);
    if ((await sessionOf(other)) === first) return false;
    return (await sessionOf(one)) === first;
  } finally {
    await Promise.all([one.end(), other.end()]);
  }
}

async function sessionOf(client: pg.Client): Promise<number | undefined> {
  return (await client.query<{ pid: number }>("select pg_backend_pid() as pid")).rows[0]?.pid;
}
