import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../orchestrator/src/base/patience.ts";
import { type Benchmark, compare } from "./results.ts";

const FILES = 50_000;
const WRITE = `mkdir -p many/{0..249}; for ((n = 0; n < ${FILES}; n++)); do echo $n > many/$((n % 250))/$n; done`;
/** Each file is flushed to disk as its checkpoint is stored. */
const SAVE_WAIT_MS = 20 * 60_000;

/** The processor time that `work` costs a process and the children that it waits for, in seconds. */
async function processorTime(pid: number | undefined, work: () => unknown): Promise<number> {
  const used = () => {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ");
    return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
  };
  const before = used();
  await work();
  return used() - before;
}

export const diff: Benchmark = {
  names: ["diff"],
  async run({ startServer, say }) {
    say(`diff: ${FILES} uncommitted files`);
    const server = await startServer();
    const task = await server.startTask("$ true");
    await task.settled();
    await task.sh(`cd ~/repos/*/ && ${WRITE}`);
    // Sleep stores the checkpoint, which is no part of the diff.
    await task.act("sleep");
    await eventually(async () => (await task.show()).sandbox.state === "sleeping", SAVE_WAIT_MS, 2000);
    const ours = await processorTime(server.pid, async () => {
      const shown = (await server.cli(["task", "diff", task.id])).stdout.match(/^diff --git/gm)?.length;
      if (shown !== FILES) throw new Error(`The diff has ${shown} files`);
    });

    const folder = join(server.folder, "plain");
    mkdirSync(folder);
    const plain = (script: string) => execFileSync("bash", ["-ec", script], { cwd: folder });
    plain(`git init -q; ${WRITE}`);
    const gits = await processorTime(process.pid, () => plain("git add -A; git diff --cached > /dev/null"));
    return [compare("diff", "s", [ours], [gits], "near git's own")];
  },
};
