import { appendFile, mkdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { SPECS_BRANCH as BRANCH } from "@deskhand/protocol";
import { type Checkout, localRef, type Notify, originRef } from "./checkout.ts";
import { buildAside } from "./clone.ts";
import { fetchOrigin, pushOrigin, TransferError } from "./transfer.ts";

const ORIGIN = originRef(BRANCH);
const LITERAL = { env: { GIT_LITERAL_PATHSPECS: "1" } };

/** Every race has a winner, so this many tasks can push plans at one instant. */
const MAX_RACES = 40;

const fetchSpecs = (specs: Checkout) => fetchOrigin(specs, `${BRANCH}*`, ["--no-tags"]);

export async function cloneSpecs(specs: Checkout): Promise<void> {
  await buildAside(specs, async (aside) => {
    // Asked first, because a new repository must have the same hash format.
    const found = await aside.git(["ls-remote", specs.url, "HEAD", localRef(BRANCH)]);
    const format = /^\w{64}\t/.test(found) ? "sha256" : "sha1";
    await aside.git(["init", "--quiet", `--object-format=${format}`, `--initial-branch=${BRANCH}`]);
    const remote = `[remote "origin"]\nurl = ${JSON.stringify(specs.url)}\nfetch = +${localRef(BRANCH)}:${ORIGIN}\ntagOpt = --no-tags`;
    const tracking = `[branch "${BRANCH}"]\nremote = origin\nmerge = ${localRef(BRANCH)}`;
    await appendFile(join(aside.folder, ".git", "config"), `${remote}\n${tracking}\n`);
    if (!found.includes(`\t${localRef(BRANCH)}\n`)) return;
    await fetchSpecs(aside);
    await aside.git(["reset", "--quiet", "--hard", ORIGIN]);
  });
}

/** Makes a checkout that holds no work what `cloneSpecs` would give now. */
export async function moveSpecs(specs: Checkout): Promise<void> {
  await fetchSpecs(specs);
  if (await specs.attempt(["reset", "--quiet", "--hard", ORIGIN, "--"])) return;
  if (await specs.resolve("HEAD")) throw new Error(`${BRANCH} is gone.`);
}

/** Brings in what others changed. Returns the files of this task's plan that they changed. */
export async function pullPlan(specs: Checkout, folder: string | null, notify: Notify): Promise<string[]> {
  await fetchSpecs(specs);
  const origin = await specs.resolve(ORIGIN);
  const head = await specs.resolve("HEAD");
  if (!origin || (head && (await specs.contains(head, origin)))) return [];
  if (!folder) {
    await specs.attempt(["merge", "--quiet", "--ff-only", origin]);
    return [];
  }
  return replay(specs, folder, await commitPlan(specs, folder, notify));
}

/** Commits the plan and pushes it. Returns the files that others changed meanwhile. */
export async function pushPlan(specs: Checkout, folder: string, notify: Notify): Promise<string[]> {
  const changedOutside: string[] = [];
  let head = await commitPlan(specs, folder, notify);
  for (let races = 0; races < MAX_RACES; races++) {
    const origin = await specs.resolve(ORIGIN);
    if (!head || (origin && (await specs.contains(origin, head)))) return changedOutside;
    const pushed = await pushOrigin(specs, head, BRANCH, false);
    if (pushed.kind === "refused") notify("warning", `The plan could not be pushed. ${pushed.reason}`);
    if (pushed.kind !== "behind") return changedOutside;
    await delay(Math.random() * 200 * races);
    await fetchSpecs(specs);
    changedOutside.push(...(await replay(specs, folder, head)));
    head = await specs.resolve("HEAD");
  }
  throw new TransferError(`${BRANCH} kept moving while the plan was being pushed.`);
}

/**
 * Leaves the branch at most one commit past what it shares with origin, holding the plan folder as it stands.
 * The agent's own commits are folded in, since one that touched anything else would block the plan for good.
 */
async function commitPlan(specs: Checkout, folder: string, notify: Notify): Promise<string | null> {
  if (specs.isMidway()) {
    for (const command of ["rebase", "merge", "cherry-pick"]) await specs.attempt([command, "--abort"]);
  }
  const [head, origin] = await Promise.all([specs.resolve("HEAD"), specs.resolve(ORIGIN)]);
  const shared = head && origin && (await specs.ask(["merge-base", head, origin]));
  if (head === shared && (await specs.git(["status", "--porcelain", "--untracked-files=all", "--ignored"])) === "")
    return head;

  await specs.git(["symbolic-ref", "HEAD", localRef(BRANCH)]);
  await specs.git(shared ? ["update-ref", localRef(BRANCH), shared] : ["update-ref", "-d", localRef(BRANCH)]);
  await specs.git(["reset", "--quiet"]);
  await mkdir(join(specs.folder, folder), { recursive: true });
  // Forced, so that no `.gitignore` on the branch can keep a plan off it.
  await specs.git(["add", "--all", "--force", "--", folder], LITERAL);
  if ((await specs.ask(["diff", "--cached", "--quiet"])) === null) {
    await specs.git(["commit", "--quiet", "--message", `Update the plan of ${posix.basename(folder)}`]);
  }
  const now = await specs.resolve("HEAD");
  const stray = await specs.git(["status", "--porcelain", "-z", "--untracked-files=all"]);
  if (now && stray && (await specs.attempt(["stash", "push", "--quiet", "--include-untracked"]))) {
    const paths = stray.split("\0").flatMap((entry) => entry.slice(3) || []);
    const some = paths.slice(0, 5).join(", ") + (paths.length > 5 ? ", …" : "");
    notify(
      "warning",
      `A task may change only its own plan in ~/specs, so these were moved to \`git stash\` there: ${some}`,
    );
    await mkdir(join(specs.folder, folder), { recursive: true });
  }
  return now;
}

/**
 * Puts the plan's commit on top of origin, and returns the plan's files that this changed.
 * On the same lines, the person's edit wins over the agent's.
 */
async function replay(specs: Checkout, folder: string, head: string | null): Promise<string[]> {
  if (!head) await specs.git(["reset", "--quiet", "--hard", ORIGIN]);
  else if (!(await specs.attempt(["rebase", "--quiet", "--strategy-option=ours", ORIGIN]))) {
    // One side deleted what the other changed. Keeping the file loses nothing.
    await specs.git(["add", "--all", "--force", "--", folder], LITERAL);
    await specs.git(["rebase", "--continue"]);
  }
  await mkdir(join(specs.folder, folder), { recursive: true });
  const compare = head ? ["diff-tree", "--no-renames", head] : ["ls-tree"];
  const changed = await specs.git([...compare, "-r", "-z", "--name-only", "HEAD", "--", folder], LITERAL);
  return changed.split("\0").flatMap((path) => (path ? posix.relative(folder, path) : []));
}
