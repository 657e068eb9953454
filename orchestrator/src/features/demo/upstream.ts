import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SPECS_BRANCH, STARTUP_PATH } from "@deskhand/protocol";
import { assets } from "../../base/assets.ts";
import { runGit } from "../../services/git/core/run.ts";
import { bug, slip } from "./script.ts";

export const BASE_BRANCH = "main";

const identity: [string, string][] = [
  ["user.name", "Deskhand"],
  ["user.email", "deskhand@localhost"],
];

/**
 * Leaves a bare repository at `upstream` whose base branch has the example with its bug.
 * It only ever adds commits, and finishes whatever an earlier run left half-done.
 */
export async function prepareUpstream(upstream: string): Promise<void> {
  await mkdir(upstream, { recursive: true });
  await runGit(upstream, ["init", "--bare", `--initial-branch=${BASE_BRANCH}`]);
  const branches = (await runGit(upstream, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n");

  if (branches.includes(BASE_BRANCH)) {
    await commit(upstream, BASE_BRANCH, "Bring the bug back for another demo", breakAgain, { onTop: true });
  } else {
    await commit(upstream, BASE_BRANCH, "Add Fair Share", copyExample);
  }
  if (!branches.includes(SPECS_BRANCH)) {
    await commit(upstream, SPECS_BRANCH, "Add the startup script", (folder) =>
      cp(join(assets.example, "startup.sh"), join(folder, STARTUP_PATH)),
    );
  }
}

function copyExample(folder: string): Promise<void> {
  return cp(assets.example, folder, { recursive: true });
}

/** Other merged work is kept, unless it has rewritten the lines that the demo edits. */
async function breakAgain(folder: string): Promise<void> {
  const file = join(folder, bug.path);
  const source = await readFile(file, "utf8").catch(() => "");
  if (source.includes(bug.fixed)) await writeFile(file, source.replace(slip, "").replace(bug.fixed, bug.broken));
  else if (!source.includes(bug.broken)) await copyExample(folder);
}

async function commit(
  upstream: string,
  branch: string,
  message: string,
  change: (folder: string) => Promise<void>,
  { onTop = false } = {},
): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-demo-"));
  // An agent's merged work is checked out here, so a link in it must not lead a write elsewhere.
  const git = (...args: string[]) => runGit(folder, args, { config: [...identity, ["core.symlinks", "false"]] });
  try {
    await (onTop ? git("clone", "--branch", branch, "--", upstream, ".") : git("init"));
    await change(folder);
    await git("add", "--all");
    if (!(await git("status", "--porcelain")).trim()) return;
    await git("commit", "--message", message);
    await git("push", "--", upstream, `HEAD:refs/heads/${branch}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
