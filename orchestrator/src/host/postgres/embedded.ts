import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type pg from "pg";
import { messageOf } from "../../base/errors.ts";
import { liveLeases, takeLease } from "../programs/leases.ts";
import { ensureServer, type ServerOptions, serverPid, stageFor, stopServer } from "./server.ts";

export interface EmbeddedPostgres {
  config: pg.PoolConfig;
  /** Stops the server, unless another process is using it too. */
  stop(): Promise<void>;
}

/** Runs Postgres in `<home>/postgres`, on a Unix socket, and starts it again if it dies. */
export async function startEmbeddedPostgres(options: ServerOptions): Promise<EmbeddedPostgres> {
  const { home } = options;
  await mkdir(home, { recursive: true, mode: 0o700 });
  const leases = join(await stageFor(home), "leases");
  const release = takeLease(leases);
  const config = await ensureServer(options).catch((error: unknown) => {
    release();
    throw error;
  });
  const stopping = new AbortController();
  const supervision = supervise(options, stopping.signal);
  return {
    config,
    async stop() {
      stopping.abort();
      await supervision;
      release();
      if (liveLeases(leases).length === 0) await stopServer(home);
    },
  };
}

/** Polls, because an adopted server is not our child and sends no exit event. */
async function supervise(options: ServerOptions, signal: AbortSignal): Promise<void> {
  let pauseMs = 500;
  while (await delay(pauseMs, true, { signal, ref: false }).catch(() => false)) {
    try {
      // A data folder that was deleted must not be replaced, unasked, by an empty one.
      if (serverPid(options.home) || !existsSync(join(options.home, "postgres"))) continue;
      options.report?.("Postgres stopped; starting it again");
      await ensureServer(options);
      pauseMs = 500;
    } catch (error) {
      options.report?.(messageOf(error));
      pauseMs = Math.min(pauseMs * 2, 30_000);
    }
  }
}
