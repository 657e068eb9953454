import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Client, createClient } from "@deskhand/protocol";
import type pg from "pg";
import type { Hold } from "./holds.ts";

export interface Orchestrator {
  folder: string;
  home: string;
  pid: number;
  url: string;
  token: string;
  api: Client;
  database: pg.PoolConfig;
  /** Since this was last asked. */
  longestHold(): Promise<Hold>;
  stop(): Promise<void>;
}

/** Runs `serve.ts` in a process of its own, so that its processor time and memory can be read. */
export async function startOrchestrator(env: Record<string, string> = {}): Promise<Orchestrator> {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-scale-"));
  const home = join(folder, "home");
  const { PATH, HOME, DESKHAND_CACHE } = process.env;
  const own = { DESKHAND_HOME: home, DESKHAND_SPARES: "0", DESKHAND_MAX_AWAKE: "10000", DESKHAND_MIN_FREE_MB: "100" };
  const child = fork(join(import.meta.dirname, "serve.ts"), {
    env: { PATH, HOME, DESKHAND_CACHE, ...own, ...env },
    // Standard output is for the results.
    stdio: ["ignore", 2, 2, "ipc"],
  });
  const exited = once(child, "exit").then(() => rmSync(folder, { recursive: true, force: true }));
  const [ready] = (await Promise.race([once(child, "message"), exited])) ?? [];
  if (!ready) throw new Error("The orchestrator did not start");
  const url = `http://127.0.0.1:${ready.port}`;
  const token = readFileSync(join(home, "token"), "utf8").trim();
  return {
    ...{ folder, home, url, token },
    pid: child.pid ?? 0,
    api: createClient({ url, token }),
    database: ready.database,
    async longestHold() {
      const answer = once(child, "message");
      child.send("held");
      const [hold] = (await Promise.race([answer, exited])) ?? [];
      if (!hold) throw new Error("The orchestrator has died");
      return hold;
    },
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
