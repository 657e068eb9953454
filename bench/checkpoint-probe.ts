// Runs inside a sandbox, as the agent's user: `desk`'s checkpointer, over the sandbox's own link.

import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { homedir } from "node:os";
import { setTimeout } from "node:timers/promises";
import { createCheckpointer } from "../desktop-image/src/worker/checkpoints/checkpointer.ts";

const { assignment, file, rounds } = JSON.parse(process.argv[2] ?? "");
const stateFolders = [".local/state/deskhand/agent"];
const checkpointer = createCheckpointer({
  assignment,
  home: homedir(),
  stateFolders: () => stateFolders,
  emit: console.error,
});

/** Timed by the shell, so that the baseline does not pay for Node's starting it. */
function timeStatus(): number {
  const script = "from=$EPOCHREALTIME; git status >/dev/null; echo $from $EPOCHREALTIME";
  const [from = 0, to = 0] = execFileSync("bash", ["-c", script], { encoding: "utf8" }).split(" ").map(Number);
  return (to - from) * 1000;
}

const WARM_UP = 3;
const samples = { save: [] as number[], status: [] as number[] };
for (let round = -WARM_UP; round < rounds; round++) {
  appendFileSync(file, `${round}\n`);
  const began = performance.now();
  await checkpointer.save();
  const save = performance.now() - began;
  // The server may prune after it has answered, which must not slow the baseline.
  await setTimeout(150);
  const status = timeStatus();
  if (round < 0) continue;
  samples.save.push(save);
  samples.status.push(status);
}
console.log(JSON.stringify(samples));
