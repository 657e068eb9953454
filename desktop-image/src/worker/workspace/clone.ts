import { mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { allOf } from "@deskhand/protocol/link";
import { type Checkout, localRef, type Notify, originRef } from "./checkout.ts";
import { pullLargeFiles } from "./large-files.ts";
import { type Branches, lastPushRef, markCloned, readRefs, standOn } from "./stand.ts";
import { checkOutSubmodules, declaredIn, dropSubmodules } from "./submodules.ts";
import { fetchRefs } from "./transfer.ts";

/** Makes a checkout beside its place and moves it there, so that one that exists is whole. */
export async function buildAside(checkout: Checkout, build: (aside: Checkout) => Promise<void>): Promise<void> {
  const folder = join(dirname(checkout.folder), `.${basename(checkout.folder)}.partial`);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await build(checkout.at(folder, checkout.url));
  await rename(folder, checkout.folder);
}

const mirrored = (pattern: string) => `+${pattern}*:${pattern}*`;
const lastPushOf = ({ branch }: Branches) => (branch ? [mirrored(lastPushRef(branch))] : []);

export async function cloneRepository(checkout: Checkout, branches: Branches, notify: Notify): Promise<void> {
  await buildAside(checkout, async (aside) => {
    await aside.git(["clone", "--quiet", "--no-checkout", "--no-local", "--", checkout.url, "."], {
      config: lastPushOf(branches).map((refspec) => `remote.origin.fetch=${refspec}`),
    });
    if (!(await standOn(aside, branches)))
      await aside.git(["symbolic-ref", "HEAD", localRef(branches.branch ?? branches.baseBranch)]);
    else await fillIn(aside, basename(checkout.folder), notify);
  });
}

/**
 * Makes a checkout that holds no work what `cloneRepository` would give now. Untracked files stay, and so do the
 * times of the files that do not change, on which build caches depend.
 */
export async function moveRepository(checkout: Checkout, branches: Branches, notify: Notify): Promise<void> {
  if (checkout.isMidway()) throw new Error("A merge or a rebase was left half done.");
  const refspecs = [`+${localRef("*")}:${originRef("*")}`, mirrored("refs/tags/"), ...lastPushOf(branches)];
  const [submodules] = await allOf([declaredIn(checkout), fetchRefs(checkout, refspecs), refreshIndex(checkout)]);
  await rm(join(checkout.folder, ".git", "logs"), { recursive: true, force: true });
  if (!(await standOn(checkout, branches))) throw new Error(`It has no branch ${branches.baseBranch}.`);
  await dropSubmodules(checkout, submodules);
  await fillIn(checkout, basename(checkout.folder), notify);
}

/** Files that were unpacked are new to the index, and a checkout would write them all again. */
const refreshIndex = (checkout: Checkout) =>
  checkout.attempt(["update-index", "-q", "--ignore-submodules", "--refresh"]);

/** Large files and submodules. What cannot be had is named in a notice, and the task goes on without it. */
async function fillIn(checkout: Checkout, label: string, notify: Notify): Promise<void> {
  await pullLargeFiles(checkout, label, notify);
  await checkOutSubmodules(checkout, label, notify, async (submodule, path) => {
    const [gitFolder, { refs }] = await allOf([submodule.gitFolder(), readRefs(submodule), refreshIndex(submodule)]);
    await markCloned(gitFolder, refs);
    await fillIn(submodule, path, notify);
  });
}
