import { basename } from "node:path";
import { shellWord } from "@deskhand/protocol/link";
import { type Checkout, localRef, type Notify, originRef } from "./checkout.ts";
import { isDirty } from "./dirty.ts";
import { pushLargeFiles } from "./large-files.ts";
import { followReplacement } from "./replaced.ts";
import { START_REF } from "./stand.ts";
import { fetchOrigin, pushOrigin } from "./transfer.ts";

const nameOf = (checkout: Checkout) => `~/repos/${basename(checkout.folder)}`;

/** Fetches, and takes in what someone else pushed if that needs no merge. Returns notes for the agent. */
export async function catchUp(checkout: Checkout, branch: string | null): Promise<string[]> {
  await fetchOrigin(checkout);
  if (!branch) return [];
  const behind = await followReplacement(checkout, branch);
  if (behind) return [behind.note];
  const [local, origin, current] = await Promise.all([
    checkout.resolve(localRef(branch)),
    checkout.resolve(originRef(branch)),
    checkout.currentRef(),
  ]);
  const isOnBranch = current === localRef(branch);
  const notes =
    isOnBranch || checkout.isMidway()
      ? []
      : [`${checkout.folder} is not on ${branch}, the only branch that is pushed and reviewed.`];
  if (!origin || (local && ((await checkout.contains(local, origin)) || (await checkout.onceHad(branch, origin))))) {
    return notes;
  }
  if (isOnBranch && !checkout.isMidway() && (await checkout.attempt(["merge", "--quiet", "--ff-only", origin]))) {
    return [`Someone else added commits to ${branch}. They are now in ${checkout.folder}.`];
  }
  const advice = `Take them in with \`git pull --no-rebase origin ${shellWord(branch)}\` in ${checkout.folder}; they are never overwritten.`;
  return [...notes, `Someone else added commits to ${branch}. ${advice}`];
}

export async function pushWork(checkout: Checkout, branch: string, notify: Notify): Promise<void> {
  const behind = await followReplacement(checkout, branch);
  const origin = await checkout.resolve(originRef(branch));
  const commit = await gather(checkout, branch, origin, notify);
  if (commit === behind?.from) return;
  if (!commit || commit === origin || (!origin && commit === (await checkout.resolve(START_REF)))) return;
  if (origin && (await checkout.contains(origin, commit)) && !(await checkout.onceHad(branch, origin))) return;
  await pushLargeFiles(checkout, commit);
  // Forced, since the agent may have amended. The orchestrator is what protects other people's commits.
  const pushed = await pushOrigin(checkout, commit, branch, true);
  if (pushed.kind === "refused")
    notify("warning", `The commits in ${nameOf(checkout)} were not pushed. ${pushed.reason}`);
}

/** The working branch's head, first moved up to commits that the agent made past it on another branch, or on none. */
async function gather(
  checkout: Checkout,
  branch: string,
  origin: string | null,
  notify: Notify,
): Promise<string | null> {
  const [local, head] = await Promise.all([checkout.resolve(localRef(branch)), checkout.resolve("HEAD")]);
  if (!head || head === local || checkout.isMidway()) return local;
  const tip = local ?? origin;
  const known = ["--not", "--remotes", "--tags", ...(tip ? [tip] : [])];
  if ((await checkout.git(["rev-list", "--max-count=1", head, ...known])) === "") return local;

  const where = `${(await checkout.currentRef())?.replace(localRef(""), "") ?? "a detached HEAD"} in ${nameOf(checkout)}`;
  const hasOwnWork = tip && tip !== (await checkout.resolve(START_REF));
  if (hasOwnWork && !(await checkout.contains(head, tip))) {
    notify(
      "warning",
      `The commits on ${where} have parted from ${branch}, so they were not pushed. Ask the agent to merge them.`,
    );
    return local;
  }
  await checkout.git(["update-ref", "-m", "Take the commits made elsewhere", localRef(branch), head]);
  notify("info", `The agent committed on ${where}. Those commits go to ${branch}.`);
  return head;
}

export async function hasChanges(checkout: Checkout, baseBranch: string, branch: string | null): Promise<boolean> {
  const mine = ["HEAD", ...(branch ? [localRef(branch)] : [])];
  const range = ["--ignore-missing", ...mine, "--not", originRef(baseBranch), START_REF, "--"];
  if ((await checkout.git(["rev-list", "--max-count=1", ...range])) !== "") return true;
  return isDirty(checkout);
}
