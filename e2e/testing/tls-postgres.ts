import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { eventually } from "../../orchestrator/src/base/patience.ts";
import { readSettings } from "../../orchestrator/src/base/settings/settings.ts";
import { ensureAccount, postgresCommand } from "../../orchestrator/src/host/postgres/account.ts";
import { ensurePostgresPrograms } from "../../orchestrator/src/host/postgres/programs.ts";
import { ensureServer, stageFor, stopServer } from "../../orchestrator/src/host/postgres/server.ts";
import { run } from "../../orchestrator/src/host/programs/command.ts";
import { startDaemon } from "../../orchestrator/src/host/programs/daemon.ts";
import { issue, makeAuthority } from "../../orchestrator/src/services/secrets/certificates.ts";
import { freePort } from "./free-port.ts";

/**
 * A Postgres as a cloud offers it: only over TLS, with a private authority, and to a user with no special rights.
 * That user owns the databases `first` and `second`, but not `theirs`.
 */
export async function startTlsPostgres(certifiedAs = "127.0.0.1") {
  const { cache } = readSettings(process.env);
  const home = mkdtempSync(join(tmpdir(), "deskhand-tls-"));
  const admin = new pg.Client(await ensureServer({ home, cache, durable: false }));
  await admin.connect();
  await admin.query("create role tenant login password 'p@ss word'");
  for (const each of ["first owner tenant", "second owner tenant", "theirs"])
    await admin.query(`create database ${each}`);
  await admin.end();
  await stopServer(home);

  const data = join(home, "postgres");
  const authority = await makeAuthority("A private authority");
  const { certificate, key } = await issue(authority, certifiedAs);
  const rules = "hostssl all all 127.0.0.1/32 scram-sha-256\n";
  for (const [name, text] of Object.entries({ "server.crt": certificate, "server.key": key, "pg_hba.conf": rules }))
    writeFileSync(join(data, name), text, { mode: 0o600 });
  const authorityFile = join(home, "authority.pem");
  writeFileSync(authorityFile, authority.certificate);
  const account = await ensureAccount();
  if (account) await run(["chown", "-R", `${account.uid}:${account.gid}`, data]);

  const port = await freePort();
  const places = {
    account,
    data,
    programs: await ensurePostgresPrograms(cache, () => {}),
    stage: await stageFor(home),
  };
  const args = ["--ssl=on", "--listen_addresses=127.0.0.1", `--port=${port}`, "--unix_socket_directories="];
  startDaemon(await postgresCommand(places, "postgres", args), join(home, "postgres.log"));
  const url = (database: string, query: string) =>
    `postgres://tenant:p%40ss%20word@127.0.0.1:${port}/${database}?${query}`;
  const answers = async () => {
    const client = new pg.Client(url("first", "sslmode=no-verify"));
    return client.connect().then(
      () => client.end().then(() => true),
      () => false,
    );
  };
  if (!(await eventually(answers, 60_000))) throw new Error(`Postgres did not start. Its log is in ${home}.`);
  return {
    url,
    port,
    authorityFile,
    async stop() {
      await stopServer(home);
      rmSync(home, { recursive: true });
    },
  };
}
