import pg from "pg";
import { poolConfigOf } from "../../base/db/address.ts";
import { requireOwnSessions } from "../../base/db/sessions.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { hasPostgresPrograms, POSTGRES_MAJOR } from "../postgres/programs.ts";
import { serverPid } from "../postgres/server.ts";
import { type Check, explain, failing, passing } from "./check.ts";

const NAME = "database";
const FACTS = `select current_user as "user", current_database() as name,
  current_setting('server_version_num')::int / 10000 as major,
  has_database_privilege(current_database(), 'create') and has_schema_privilege('public', 'create') as creates,
  current_setting('transaction_read_only')::bool as "readOnly"`;

interface Facts {
  user: string;
  name: string;
  major: number;
  creates: boolean;
  readOnly: boolean;
}

export async function checkDatabase({ databaseUrl, cache, home }: Settings): Promise<Check> {
  if (!databaseUrl) {
    return hasPostgresPrograms(cache)
      ? passing(NAME, `Embedded Postgres ${POSTGRES_MAJOR}, ${serverPid(home) ? "running" : "not running"}`)
      : failing(NAME, "Postgres is not installed yet", "Run `npm start`. It installs Postgres from conda-forge.");
  }
  try {
    const config = poolConfigOf(databaseUrl);
    await requireOwnSessions(config);
    const client = new pg.Client(config);
    await client.on("error", () => {}).connect();
    const { rows } = await client.query<Facts>(FACTS).finally(() => client.end());
    return judge(rows[0] as Facts, `${client.host}:${client.port}, ${client.ssl ? "over" : "without"} TLS`);
  } catch (error) {
    return explain(NAME, error, "Correct DATABASE_URL.");
  }
}

function judge({ user, name, major, creates, readOnly }: Facts, address: string): Check {
  const detail = `Postgres ${major} at ${address}, as ${user} in ${name}`;
  if (readOnly) return failing(NAME, `${detail}, takes no writes`, "Point DATABASE_URL at the primary server.");
  if (!creates) {
    const remedy = `Have its administrator run: alter database ${pg.escapeIdentifier(name)} owner to ${pg.escapeIdentifier(user)}`;
    return failing(NAME, `${detail}, may not create tables and schemas`, remedy);
  }
  if (major <= Number(POSTGRES_MAJOR)) return passing(NAME, detail);
  return { ...passing(NAME, detail), remedy: `\`deskhand backup\` can dump only Postgres ${POSTGRES_MAJOR} or older.` };
}
