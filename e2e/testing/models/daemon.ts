import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { type Command, SYSTEM_PATH } from "../../../orchestrator/src/host/programs/command.ts";
import { serveLoopback } from "../../../orchestrator/src/services/web/testing/loopback.ts";

/** A server program on loopback, which keeps its port and its folder when it is started again. */
export interface Daemon {
  url: string;
  /** All that it and its own commands are given. */
  env: Record<string, string>;
  /** Its home, which goes with it. */
  folder: string;
  /** What it has printed since it last started. */
  output: string;
  /** Resolves when it is ready. These arguments are for this start alone. */
  start(...more: string[]): Promise<void>;
  /** Ends it and its children with no warning. */
  kill(): Promise<void>;
  dispose(): Promise<void>;
}

interface Launch {
  command: Command;
  env?: Record<string, string>;
  /** A path that answers 200 once it is ready. */
  ready: string;
}

export async function startDaemon(
  describe: (place: { port: number; folder: string }) => Launch | Promise<Launch>,
  ...firstArguments: string[]
): Promise<Daemon> {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-model-"));
  const { port, url, close } = await serveLoopback(() => {});
  await close();
  const { command, env, ready } = await describe({ port, folder });
  const [program, ...args] = command;
  let child: ChildProcess | undefined;
  const isUp = () => child?.exitCode === null && child.signalCode === null;
  const killGroup = () => child?.pid && isUp() && process.kill(-child.pid, "SIGKILL");

  const daemon: Daemon = {
    url,
    folder,
    // It is its own proxy, and no proxy, so whatever it tries to fetch from elsewhere fails on this machine.
    env: { PATH: SYSTEM_PATH, HOME: folder, HTTPS_PROXY: url, ...env },
    output: "",
    async start(...more) {
      daemon.output = "";
      child = spawn(program, [...args, ...more], {
        cwd: folder,
        env: daemon.env,
        detached: true,
        stdio: ["ignore", "pipe", "pipe"],
      });
      for (const stream of [child.stdout, child.stderr]) {
        stream?.on("data", (chunk) => {
          daemon.output += chunk;
        });
      }
      const isSettled = async () => !isUp() || (await fetch(url + ready).catch(() => null))?.ok;
      await expect.poll(isSettled, { message: `${program} starts`, timeout: 300_000, intervals: [200] }).toBe(true);
      if (!isUp()) throw new Error(`${program} did not start:\n${daemon.output.slice(-4000)}`);
    },
    async kill() {
      if (child && killGroup()) await once(child, "exit");
    },
    async dispose() {
      await daemon.kill();
      process.off("exit", killGroup);
      await rm(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
  // In a group of its own, it would outlive a run that is interrupted.
  process.on("exit", killGroup);
  await daemon.start(...firstArguments).catch(async (error) => {
    await daemon.dispose();
    throw error;
  });
  return daemon;
}
