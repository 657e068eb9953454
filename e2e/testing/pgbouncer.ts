import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SYSTEM_PATH } from "../../orchestrator/src/host/programs/command.ts";
import { installPackages, missingPackages } from "../../orchestrator/src/host/programs/system-packages.ts";
import { freePort } from "./free-port.ts";

/** PgBouncer, with its default pool size, in front of the database `first` of `startTlsPostgres`. */
export async function startPgBouncer(postgresPort: number) {
  await installPackages(missingPackages({ pgbouncer: "pgbouncer" }), () => {});
  const folder = mkdtempSync(join(tmpdir(), "deskhand-pooler-"));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const target = `host=127.0.0.1 port=${postgresPort} dbname=first`;
  const settings = `[databases]
session = ${target} pool_mode=session
transaction = ${target} pool_mode=transaction
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${join(folder, "users")}
server_tls_sslmode = require
`;
  writeFileSync(join(folder, "users"), '"tenant" "p@ss word"\n');
  writeFileSync(join(folder, "settings.ini"), settings);
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? ["--user=nobody"] : [];
  const child = spawn("pgbouncer", [...user, join(folder, "settings.ini")], { env: { PATH: SYSTEM_PATH } });
  const exited = once(child, "exit");
  let log = "";
  await new Promise<void>((resolve, reject) => {
    child.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes("process up")) resolve();
    });
    exited.then(() => reject(new Error(`PgBouncer did not start:\n${log}`)), reject);
  });
  return {
    url: (mode: "session" | "transaction") => `postgres://tenant:p%40ss%20word@127.0.0.1:${port}/${mode}`,
    async stop() {
      child.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
