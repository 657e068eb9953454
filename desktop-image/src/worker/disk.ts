import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Emit } from "./link/keeper.ts";

const FIRST_AFTER_MS = 10_000;
const AT_MOST_EVERY_MS = 60_000;
/** The rest after each count, as a multiple of its processor time. By the clock, a busy machine makes any count slow. */
const REST_FACTOR = 200;
const LONGEST_REST_MS = 15 * 60_000;

export async function reportDiskUse(home: string, emit: Emit): Promise<never> {
  let reported: number | undefined;
  for (let rest = FIRST_AFTER_MS; ; ) {
    await sleep(rest);
    const { bytes, cpuMs } = await measure(home);
    if (Number.isFinite(bytes) && bytes !== reported) emit({ type: "disk", bytes });
    reported = bytes;
    rest = Math.min(Math.max(AT_MOST_EVERY_MS, cpuMs * REST_FACTOR), LONGEST_REST_MS);
  }
}

/** `du` fails on what it cannot read or what vanishes under it, but still gives the total of the rest. */
function measure(folder: string): Promise<{ bytes: number; cpuMs: number }> {
  const script = 'LC_ALL=C TIMEFORMAT="%U %S"; time du -sx --block-size=1 "$0" 2> /dev/null';
  return new Promise((resolve) =>
    execFile("nice", ["-n", "19", "bash", "-c", script, folder], (_, stdout, stderr) => {
      const seconds = stderr.split(" ").reduce((sum, part) => sum + (Number(part) || 0), 0);
      resolve({ bytes: Number.parseInt(stdout, 10), cpuMs: 1000 * seconds });
    }),
  );
}
