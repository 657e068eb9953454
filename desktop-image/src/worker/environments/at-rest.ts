import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { outwardPorts } from "@deskhand/protocol/link";

/** How long a script must have done nothing to count as finished. */
export interface Patience {
  /** When it only serves, or has itself ended. */
  shortMs: number;
  /** When it may be waiting for something. */
  longMs: number;
}

export const PATIENCE: Patience = { shortMs: 5000, longMs: 60_000 };

/** Of one core. A server that waits for requests uses less. */
const IDLE_SHARE = 0.03;
const TICKS_PER_MS = 0.1;
/** A health check moves less than this, and a download more. */
const IDLE_BYTES_PER_MS = 4;

function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** With that of the children that have ended. */
function ticksOf(pid: number): number {
  const stat = read(`/proc/${pid}/stat`);
  const times = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return times.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}

async function look(pids: number[]) {
  const { stdout } = await promisify(execFile)("ss", [
    "--tcp",
    "--all",
    "--numeric",
    "--processes",
    "--info",
    "--oneline",
  ]);
  const sockets = stdout.split("\n");
  const isOurs = (line: string) => [...line.matchAll(/pid=(\d+)/g)].some(([, pid]) => pids.includes(Number(pid)));
  const downloads = sockets.filter((line) =>
    new RegExp(`^ESTAB(\\s+\\S+){3}\\s+\\S+:${outwardPorts.web}\\s`).test(line),
  );
  const names = pids.map((pid) => read(`/proc/${pid}/comm`).trim());
  return {
    ticks: pids.reduce((sum, pid) => sum + ticksOf(pid), 0),
    bytes: downloads.reduce((sum, line) => sum + Number(/bytes_received:(\d+)/.exec(line)?.[1] ?? 0), 0),
    isServing: sockets.some((line) => line.startsWith("LISTEN") && isOurs(line)),
    isAsking: downloads.length > 0,
    isSleeping: names.includes("sleep"),
  };
}

/** Resolves when the processes of a startup script have done their work, and only wait, as servers and watchers do. */
export async function comeToRest(
  { members, hasEnded }: { members(): number[]; hasEnded(): boolean },
  signal: AbortSignal,
  { shortMs, longMs } = PATIENCE,
): Promise<void> {
  let before = await look(members());
  for (let idleMs = 0; ; ) {
    await sleep(shortMs, undefined, { signal });
    const now = await look(members());
    const isIdle =
      Math.abs(now.ticks - before.ticks) <= shortMs * TICKS_PER_MS * IDLE_SHARE &&
      Math.abs(now.bytes - before.bytes) <= shortMs * IDLE_BYTES_PER_MS;
    idleMs = isIdle ? idleMs + shortMs : 0;
    const isPlain = !now.isAsking && (hasEnded() || (now.isServing && !now.isSleeping && !before.isSleeping));
    if (idleMs >= (isPlain ? shortMs : longMs)) return;
    before = now;
  }
}
