import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";

const GUARD = join(import.meta.dirname, "../../recipe/files/libexec/memory-guard");
const MB = 2 ** 20;

async function holding(megabytes: number) {
  const child = spawn("python3", ["-uc", `held = b"x" * ${megabytes * MB}; print(); input()`]);
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return child;
}

/** Lets the guard look once at an imitation of a full cgroup, and returns what it printed. */
async function lookOnce(pids: unknown[], cachedMb: number): Promise<string> {
  const cgroup = mkdtempSync(join(tmpdir(), "cgroup-"));
  onTestFinished(() => rmSync(cgroup, { recursive: true }));
  writeFileSync(join(cgroup, "cgroup.procs"), pids.join("\n"));
  writeFileSync(join(cgroup, "memory.current"), `${100 * MB}\n`);
  writeFileSync(join(cgroup, "memory.stat"), `active_file 0\ninactive_file ${cachedMb * MB}\nslab_reclaimable 0\n`);
  // It reads the limit from a pipe, and the next time finds that there is none.
  const limit = join(cgroup, "memory.max");
  execFileSync("mkfifo", [limit]);
  const guard = spawn("python3", [GUARD, cgroup]);
  const pipe = await open(limit, "w");
  rmSync(limit);
  writeFileSync(limit, "max\n");
  await pipe.writeFile(`${100 * MB}\n`).finally(() => pipe.close());
  return text(guard.stderr);
}

test("near the limit only the largest process is killed, and none for memory that is only a cache", async () => {
  const [small, large] = await Promise.all([holding(10), holding(60)]);
  const ends = [small, large].map((child) => once(child, "exit"));
  expect(await lookOnce([small.pid, large.pid], 20)).toBe("");
  expect(await lookOnce([small.pid, large.pid], 2)).toMatch(
    /^The sandbox was nearly out of memory, so \S+ was killed\n$/,
  );
  small.stdin.end("\n");
  expect(await Promise.all(ends)).toEqual([
    [0, null],
    [null, "SIGKILL"],
  ]);
});
