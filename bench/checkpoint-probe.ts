// Runs inside a sandbox, as the agent's user: `desk`'s checkpointer, over the sandbox's own link.

import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { STATUS_ARGS } from "../desktop-image/src/worker/checkpoints/capture/status.ts";
import { createCheckpointer } from "../desktop-image/src/worker/checkpoints/checkpointer.ts";

const { assignment, file, rounds } = JSON.parse(process.argv[2] ?? "");
const stateFolders = [".local/state/deskhand/agent"];
const checkpointer = createCheckpointer({
  assignment,
  home: homedir(),
  stateFolders: () => stateFolders,
  emit: console.error,
});

// The baseline has the checkpointer's settings and, like it, its own copy of the index in which git keeps its cache.
const index = join(homedir(), "baseline-index");
execFileSync("cp", ["-p", ".git/index", index]);
const gitArgs = [
  ...["core.untrackedCache=true", "status.showUntrackedFiles=all"].flatMap((setting) => ["-c", setting]),
  ...STATUS_ARGS,
];

/** Timed by the shell, so that the baseline does not pay for Node's starting it. */
function timeStatus(): number {
  const script = 'set -e; from=$EPOCHREALTIME; git "$@" >/dev/null; echo $from $EPOCHREALTIME';
  const env = { ...process.env, GIT_INDEX_FILE: index, GIT_OPTIONAL_LOCKS: "1" };
  const times = execFileSync("bash", ["-c", script, "bash", ...gitArgs], { encoding: "utf8", env });
  const [from = 0, to = 0] = times.split(" ").map(Number);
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
