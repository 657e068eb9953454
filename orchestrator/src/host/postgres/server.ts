import { existsSync, statSync } from "node:fs";
import { chmod, chown, mkdir, realpath, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import { eventually } from "../../base/patience.ts";
import { isRoot, run, SYSTEM_PATH } from "../programs/command.ts";
import { logTail, startDaemon } from "../programs/daemon.ts";
import { readIfPresent } from "../programs/files.ts";
import { withLock } from "../programs/lock.ts";
import { findProcess, livePid } from "../programs/processes.ts";
import type { Report } from "../programs/progress.ts";
import { ensureRunFolder, shortHash } from "../programs/run-folder.ts";
import { ensureAccount, type Places, postgresCommand } from "./account.ts";
import { ensurePostgresPrograms, POSTGRES_MAJOR } from "./programs.ts";

const USER = "deskhand";
const PORT = 5432;
const START_TIMEOUT_MS = 120_000;

export interface ServerOptions {
  home: string;
  cache: string;
  report?: Report;
  /** False trades safety in a power cut for speed. Only for tests. */
  durable?: boolean;
}

const dataIn = (home: string): string => join(home, "postgres");
const pidFileIn = (home: string): string => join(dataIn(home), "postmaster.pid");

export function serverPid(home: string): number | undefined {
  const pid = livePid(pidFileIn(home), "postgres");
  return pid && worksIn(pid, dataIn(home)) ? pid : undefined;
}

/** After a reboot, or in a copied folder, the pid can be that of some other Postgres. */
function worksIn(pid: number, data: string): boolean {
  if (process.platform !== "linux") return true;
  try {
    const [actual, expected] = [statSync(`/proc/${pid}/cwd`), statSync(data)];
    return actual.dev === expected.dev && actual.ino === expected.ino;
  } catch (error) {
    // Root in a container may not look into another user's process. Anyone else may look into their own.
    return codeOf(error) === "EACCES" && isRoot();
  }
}

/** Named after the home folder's identity, not its path: a new folder at an old path must not meet the old server. */
export async function stageFor(home: string): Promise<string> {
  const { dev, ino, birthtimeMs } = await stat(home);
  return join(ensureRunFolder(), `pg-${shortHash(`${dev}:${ino}:${birthtimeMs}`)}`);
}

/** Makes the data folder if there is none, then adopts the server that is running on it or starts one. */
export async function ensureServer(options: ServerOptions): Promise<pg.PoolConfig> {
  const { cache, report = () => {}, durable = true } = options;
  await mkdir(options.home, { recursive: true, mode: 0o700 });
  const home = await realpath(options.home);
  const programs = await realpath(await ensurePostgresPrograms(cache, report));
  const stage = await stageFor(home);
  const socket = join(stage, "socket");
  const config = { host: socket, port: PORT, user: USER, database: "postgres", ssl: false };
  if (serverPid(home) && (await answers(config))) return config;

  await withLock(stage, async () => {
    const places = { account: await ensureAccount(), programs, data: dataIn(home), stage };
    await makePrivateFolder(socket, places);
    await chmod(stage, 0o755);
    if (!existsSync(places.data)) await initialise(places, durable);
    await checkData(places);
    await start(home, places, config, durable);
  });
  return config;
}

export async function stopServer(home: string): Promise<void> {
  const pid = serverPid(home);
  // SIGINT is Postgres's fast shutdown, and SIGQUIT its immediate one.
  for (const signal of ["SIGINT", "SIGQUIT"]) {
    if (!pid || !findProcess(pid)) break;
    process.kill(pid, signal);
    await eventually(() => !findProcess(pid), 30_000);
  }
  if (existsSync(home)) await rm(await stageFor(home), { recursive: true, force: true });
}

async function makePrivateFolder(folder: string, { account }: Places): Promise<void> {
  await mkdir(folder, { recursive: true });
  await chmod(folder, 0o700);
  if (account) await chown(folder, account.uid, account.gid);
}

/** Works in a draft folder, so that an interrupted first start leaves nothing half-made. */
async function initialise(places: Places, durable: boolean): Promise<void> {
  const draft = `${places.data}.new`;
  await rm(draft, { recursive: true, force: true });
  await makePrivateFolder(draft, places);
  const command = await postgresCommand({ ...places, data: draft }, "initdb", [
    // Only the owner of the socket's folder can connect, so there is no password.
    ...[`--username=${USER}`, "--auth=trust", "--encoding=UTF8", "--locale=C"],
    ...["--locale-provider=builtin", "--builtin-locale=C.UTF-8", ...(durable ? [] : ["--no-sync"])],
  ]);
  try {
    await run(command, { cwd: "/", env: { PATH: SYSTEM_PATH, LC_ALL: "C", TZ: "UTC" } });
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    throw new UserError("postgres_failed", `Postgres could not make ${places.data}. ${messageOf(error)}`);
  }
  await rename(draft, places.data);
}

async function checkData({ data, account }: Places): Promise<void> {
  const version = readIfPresent(join(data, "PG_VERSION"))?.trim();
  if (version !== POSTGRES_MAJOR) {
    const found = version ? `was made by Postgres ${version}` : "is not a Postgres data folder";
    throw new UserError(
      "postgres_data_unusable",
      `${data} ${found}, and Deskhand runs Postgres ${POSTGRES_MAJOR}. Move it away, or choose another DESKHAND_HOME.`,
    );
  }
  // A data folder that was copied belongs to whoever copied it.
  if (account && (await stat(data)).uid !== account.uid) {
    await run(["chown", "-R", `${account.uid}:${account.gid}`, data]);
  }
  await chmod(data, 0o700);
}

async function start(home: string, places: Places, config: pg.PoolConfig, durable: boolean): Promise<void> {
  const logFile = join(home, "postgres.log");
  const settings = {
    listen_addresses: "",
    port: PORT,
    unix_socket_directories: config.host,
    max_connections: 200,
    // Details and statements can hold users' data.
    log_error_verbosity: "terse",
    log_min_error_statement: "panic",
    log_checkpoints: "off",
    ...(durable ? {} : { fsync: "off", full_page_writes: "off" }),
  };
  const args = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const command = await postgresCommand(places, "postgres", args);

  // A killed server's helpers take a moment to notice, and no new one starts until they have.
  for (let tries = 0; tries < 5; tries++) {
    const adopted = serverPid(home);
    if (!adopted) await forgetReusedPid(home, String(config.host));
    const daemon = adopted ? { hasExited: () => !findProcess(adopted) } : startDaemon(command, logFile);
    const settled = await eventually(async () => daemon.hasExited() || (await answers(config)), START_TIMEOUT_MS);
    if (!settled) break;
    if (!daemon.hasExited() || (await eventually(() => answers(config), 500))) return;
  }
  throw new UserError("postgres_failed", `Postgres did not start. The end of ${logFile}: ${logTail(logFile)}`);
}

/** Postgres clears a dead server's files itself, unless the pid in them is a zombie or now someone else's. */
async function forgetReusedPid(home: string, socket: string): Promise<void> {
  await rm(join(socket, `.s.PGSQL.${PORT}.lock`), { force: true });
  const pid = Number.parseInt(readIfPresent(pidFileIn(home)) ?? "", 10);
  if (!(pid > 0) || existsSync(`/proc/${pid}`) || findProcess(pid)) await rm(pidFileIn(home), { force: true });
}

async function answers(config: pg.PoolConfig): Promise<boolean> {
  const client = new pg.Client({ ...config, connectionTimeoutMillis: 10_000 });
  client.on("error", () => {});
  try {
    await client.connect();
    await client.end();
    return true;
  } catch {
    return false;
  }
}
