import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bytesOf, raw } from "../../shared/byte-strings.ts";
import { type Checkout, localRef, originRef } from "./checkout.ts";
import { CLONED_REFS } from "./damage.ts";
import { fetchRefs } from "./transfer.ts";

/** Where the task's own commits begin, whatever becomes of the base branch. */
export const START_REF = "refs/worktree/start";

/** The task's last push, which differs from the branch when someone else has pushed there too. */
export const lastPushRef = (branch: string): string => `refs/work/${branch}`;

export interface Branches {
  baseBranch: string;
  /** Null stays on the base branch. */
  branch: string | null;
  /** To stand on in place of either. */
  commit?: string | undefined;
}

/** Ids by name. A name need not be UTF-8, so each of its characters stands for one byte. */
type Refs = Map<string, string>;

const isServed = (ref: string) => ref.startsWith(originRef("")) || ref.startsWith("refs/tags/");

/** `usual` is the branch that origin calls its default. */
export async function readRefs(checkout: Checkout): Promise<{ refs: Refs; usual: string | undefined }> {
  const format = "--format=%(refname) %(objectname) %(symref:lstrip=3)";
  const listing = await checkout.git(["for-each-ref", format], { encoding: "latin1" });
  const rows = listing.split("\n").flatMap((line) => (line ? [line.split(" ") as [string, string, string]] : []));
  return {
    refs: new Map(rows.map(([ref, id]) => [ref, id])),
    usual: rows.find(([ref]) => ref === originRef("HEAD"))?.[2],
  };
}

export function markCloned(gitFolder: string, refs: Refs): Promise<void> {
  const lines = [...refs].flatMap(([ref, id]) => (isServed(ref) ? `${id} ${ref}\n` : []));
  return writeFile(join(gitFolder, CLONED_REFS), lines.join(""), "latin1");
}

/**
 * Puts a checkout that has just been cloned or fetched on the task's branch, and leaves it no other ref of its own than
 * the default branch. False if the repository has no commit to stand on.
 */
export async function standOn(checkout: Checkout, { baseBranch, branch, commit }: Branches): Promise<boolean> {
  // No branch need lead to it any more.
  if (commit) await fetchRefs(checkout, [commit]);
  const gitFolder = join(checkout.folder, ".git");
  const name = bytesOf(branch ?? baseBranch);
  const { refs, usual } = await readRefs(checkout);
  const lastPush = branch ? refs.get(lastPushRef(name)) : undefined;
  const head = commit ?? lastPush ?? refs.get(originRef(name)) ?? refs.get(originRef(bytesOf(baseBranch)));
  // The default branch may be in the working branch's way, as `feature` is.
  const others = usual && !`${name}/`.startsWith(`${usual}/`) ? [usual] : [];
  await Promise.all([markCloned(gitFolder, refs), track(gitFolder, [...others, name])]);
  if (!head) return false;

  const wanted = new Map(others.map((other) => [localRef(other), refs.get(originRef(other))]));
  if (!lastPush) wanted.set(START_REF, head);
  const stale = [...refs.keys()].filter((ref) => !isServed(ref) && !wanted.has(ref) && ref !== localRef(name));
  const updates = [
    ...stale.map((ref) => `delete ${ref}\n`),
    ...[...wanted].flatMap(([ref, id]) => (refs.get(ref) === id ? [] : `update ${ref} ${id}\n`)),
  ];
  if (updates.length > 0) await checkout.git(["update-ref", "--no-deref", "--stdin"], { input: raw(updates.join("")) });
  await forceCheckout(checkout, commit ? ["--detach", commit] : ["-B", branch ?? baseBranch, head]);
  return true;
}

/** Leaves large files as pointers and submodules as they are, to be filled in afterwards. */
export function forceCheckout(checkout: Checkout, target: string[] = []): Promise<string> {
  return checkout.git(["checkout", "--quiet", "--force", "--no-recurse-submodules", ...target, "--"], {
    env: { GIT_LFS_SKIP_SMUDGE: "1" },
    config: ["checkout.workers=0"],
  });
}

/** Makes a plain `git pull` work on these branches, and forgets any other. */
async function track(gitFolder: string, branches: string[]): Promise<void> {
  const file = join(gitFolder, "config");
  const rest = (await readFile(file, "latin1")).replace(/^\[branch ".*\n(?:[ \t].*\n)*/gm, "");
  const quoted = (text: string) => `"${text.replaceAll('"', '\\"')}"`;
  const section = (name: string) =>
    `[branch ${quoted(name)}]\n\tremote = origin\n\tmerge = ${quoted(localRef(name))}\n`;
  await writeFile(file, rest + branches.map(section).join(""), "latin1");
}
