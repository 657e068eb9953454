import { type ChildProcess, execFile, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { logFailure } from "../../shared/failures.ts";

const HEALTHY_MS = 10_000;
const MAX_DELAY_MS = 30_000;

/** Runs a short command on the desktop, and gives what it printed. */
export async function run(command: string, args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await promisify(execFile)(command, args, { env, timeout: 20_000 });
  return stdout;
}

export function launch(command: string, args: string[], env?: NodeJS.ProcessEnv): ChildProcess {
  return spawn(command, args, { env, stdio: "ignore", detached: true });
}

/** Starts a program again whenever it ends: at once, and ever more slowly if it keeps ending. */
export function keepRunning(name: string, start: () => ChildProcess | Promise<ChildProcess>): void {
  async function runOnce(): Promise<void> {
    const child = await start();
    await new Promise((resolve, reject) => child.on("exit", resolve).on("error", reject));
    console.error(`${name} ended (${child.signalCode ?? `status ${child.exitCode}`}), and is started again`);
  }

  void (async () => {
    for (let delay = 100; ; delay = Math.min(delay * 2, MAX_DELAY_MS)) {
      const started = performance.now();
      await runOnce().catch(logFailure(`${name} could not be started`));
      if (performance.now() - started > HEALTHY_MS) delay = 100;
      await sleep(delay);
    }
  })();
}
