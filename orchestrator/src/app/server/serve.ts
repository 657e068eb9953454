import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import type pg from "pg";
import { listen } from "../../api/http/listener.ts";
import { poolConfigOf } from "../../base/db/address.ts";
import { createDb } from "../../base/db/db.ts";
import { awaitActiveLock, takeActiveLock } from "../../base/db/lock.ts";
import { migrate } from "../../base/db/migrate.ts";
import { createPool } from "../../base/db/pool.ts";
import { requireOwnSessions } from "../../base/db/sessions.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { bannerOf } from "../../base/installation/banner.ts";
import { loadIdentity, makeHome, writeHomeFile } from "../../base/installation/home.ts";
import { createLog } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { startEmbeddedPostgres } from "../../host/postgres/embedded.ts";
import { findProcess } from "../../host/programs/processes.ts";
import { openRuntime } from "../../host/setup/choose-runtime.ts";
import { rememberEngine, rememberedEngine } from "../../host/setup/engine-memory.ts";
import { runningServer } from "../client/server.ts";
import { startApp } from "./app.ts";
import { hasBrowser, openInBrowser } from "./browser.ts";

export interface ServeOptions {
  onReady?(): void;
  /** Opens the sign-in link in a browser, at an installation's first start. */
  open?: boolean;
  print?(text: string): void;
}

type Defer = (undo: () => unknown) => void;

/** Runs the server until it is told to stop. Sandboxes go on running, and the next start takes them up again. */
export async function serve(
  settings: Settings,
  { onReady, open, print = console.log }: ServeOptions = {},
): Promise<void> {
  const undos: (() => unknown)[] = [];
  const isNew = !rememberedEngine(settings.home);
  try {
    const { banner, signInLink, lost, drain } = await start(settings, (undo) => undos.unshift(undo));
    // The handlers stay, because npm passes on a Ctrl-C that this process has had already.
    const stopped = new Promise<void>((resolve) => {
      for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => resolve());
      process.on("SIGTERM", () => {}).once("SIGTERM", () => void drain().then(resolve));
    });
    print(banner);
    if (open && isNew && hasBrowser()) openInBrowser(signInLink);
    onReady?.();
    await Promise.race([stopped, lost]);
  } finally {
    for (const undo of undos)
      await Promise.resolve()
        .then(undo)
        .catch((error) => console.error(messageOf(error)));
    // A step that was cut off may still hold a timer or a socket.
    setTimeout(() => process.exit(), 500).unref();
  }
}

async function start(
  settings: Settings,
  defer: Defer,
): Promise<{ banner: string; signInLink: string; lost: Promise<never>; drain(): Promise<void> }> {
  const { home, bind } = settings;
  const log = createLog(settings.logLevel);
  const report = (line: string) => console.error(line);

  const listener = await listen(bind, settings.port);
  defer(listener.close);
  const prepared = await openRuntime(settings);
  defer(prepared.release);
  await makeHome(home);
  await rememberEngine(home, prepared.engine);

  let database: pg.PoolConfig;
  if (settings.databaseUrl !== undefined) {
    database = poolConfigOf(settings.databaseUrl);
    await requireOwnSessions(database);
  } else {
    const postgres = await startEmbeddedPostgres({ ...settings, report });
    defer(postgres.stop);
    database = postgres.config;
  }
  let lock = await takeActiveLock(database);
  if (!lock && settings.databaseUrl !== undefined) {
    if (!existsSync(join(home, "key"))) {
      const remedy = "To stand by for it, give this one the same data folder.";
      throw new UserError("already_running", `Another Deskhand server is active on this database. ${remedy}`);
    }
    report("Another Deskhand server is active on this database. This one stands by, and takes over when that stops.");
    lock = await awaitActiveLock(database);
  }
  if (!lock) throw new UserError("already_running", `Another Deskhand server is already using the data in ${home}.`);
  defer(lock.release);
  const pool = createPool(database, log);
  defer(() => void pool.end());
  await migrate(pool);

  const db = createDb(pool);
  const identity = await loadIdentity(home, db);
  const runtime = prepared.runtimeFor(identity.installationId);
  const host = bind === "0.0.0.0" || bind === "::" ? "127.0.0.1" : isIPv6(bind) ? `[${bind}]` : bind;
  const url = `http://${host}:${listener.port}`;
  const app = await startApp({ settings, log, db, database, identity, runtime, pagesUrl: settings.url ?? url });
  defer(app.close);
  // Every step is safe to cut off, so one that fails unheard is no reason to take all the others down.
  process.on("unhandledRejection", (err) => log.error({ err }, "A failure went unhandled"));

  const { pid } = process;
  await writeHomeFile(home, "server.json", JSON.stringify({ url, pid, started: findProcess(pid)?.started }));
  listener.serve(app);
  // A server that took over has written its own, or is about to.
  let takenOver = false;
  defer(() => !takenOver && runningServer(home)?.pid === pid && rm(join(home, "server.json"), { force: true }));
  defer(listener.close);

  const local = settings.url === undefined && bind === "127.0.0.1";
  const signInLink = app.sessions.signInLink(settings.url ?? url);
  return {
    drain: app.drain,
    signInLink,
    banner: bannerOf({ signInLink, port: listener.port, local, ssh: process.env.SSH_CONNECTION }),
    lost: lock.lost.then(() => {
      takenOver = true;
      const cause = "Another Deskhand server took over the database, or an outage left this one's lock held there.";
      throw new UserError("taken_over", `${cause} This one has stopped; start it again.`);
    }),
  };
}
