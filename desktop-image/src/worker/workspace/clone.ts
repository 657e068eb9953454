import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Checkout, localRef, type Notify, originRef } from "./checkout.ts";
import { CLONED_REFS } from "./damage.ts";
import { pullLargeFiles } from "./large-files.ts";
import { checkOutSubmodules } from "./submodules.ts";

/** Where the task's own commits begin, whatever becomes of the base branch. */
export const START_REF = "refs/worktree/start";

/** Makes a checkout beside its place and moves it there, so that one that exists is whole. */
export async function buildAside(checkout: Checkout, build: (aside: Checkout) => Promise<void>): Promise<void> {
  const folder = join(dirname(checkout.folder), `.${basename(checkout.folder)}.partial`);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await build(checkout.at(folder, checkout.url));
  await rename(folder, checkout.folder);
}

export async function cloneRepository(
  checkout: Checkout,
  { baseBranch, branch }: { baseBranch: string; branch: string | null },
  notify: Notify,
): Promise<void> {
  const name = branch ?? baseBranch;
  // The task's last push, which differs from the branch when someone else has pushed there too.
  const lastPush = `refs/work/${name}`;
  await buildAside(checkout, async (aside) => {
    // These make a plain `git pull` work.
    const tracking = ["-c", `branch.${name}.remote=origin`, "-c", `branch.${name}.merge=${localRef(name)}`];
    await aside.git(
      ["clone", "--quiet", "--no-checkout", "--no-local", ...(branch ? tracking : []), "--", checkout.url, "."],
      {
        config: branch ? [`remote.origin.fetch=+${lastPush}*:${lastPush}*`] : [],
      },
    );
    await markCloned(aside);
    const patterns = ["refs/heads", "refs/work", originRef(name), originRef(baseBranch)];
    const listing = await aside.git(["for-each-ref", "--format=%(refname) %(objectname)", ...patterns]);
    const refs = new Map(listing.split("\n").map((line) => line.split(" ") as [string, string]));
    const head = refs.get(lastPush) ?? refs.get(originRef(name)) ?? refs.get(originRef(baseBranch));
    if (!head) return void (await aside.git(["symbolic-ref", "HEAD", localRef(name)]));

    // The branch that the clone made for itself may be in the working branch's way, as `feature` is.
    const unwanted = [...refs.keys()].filter(
      (ref) => ref.startsWith("refs/work/") || localRef(name).startsWith(`${ref}/`),
    );
    const updates = [
      ...unwanted.map((ref) => `delete ${ref}\n`),
      refs.has(lastPush) ? "" : `update ${START_REF} ${head}\n`,
    ];
    await aside.git(["update-ref", "--no-deref", "--stdin"], { input: updates.join("") });
    await aside.git(["checkout", "--quiet", "--force", "-B", name, branch ? head : originRef(name), "--"], {
      env: { GIT_LFS_SKIP_SMUDGE: "1" },
      config: ["checkout.workers=0"],
    });
    await fillIn(aside, basename(checkout.folder), notify);
  });
}

/** Large files and submodules. What cannot be had is named in a notice, and the task goes on without it. */
async function fillIn(checkout: Checkout, label: string, notify: Notify): Promise<void> {
  await pullLargeFiles(checkout, label, notify);
  await checkOutSubmodules(checkout, label, notify, async (submodule, path) => {
    await markCloned(submodule);
    await fillIn(submodule, path, notify);
  });
}

async function markCloned(checkout: Checkout): Promise<void> {
  const gitFolder = (await checkout.git(["rev-parse", "--absolute-git-dir"])).slice(0, -1);
  const packed = join(gitFolder, "packed-refs");
  await writeFile(join(gitFolder, CLONED_REFS), existsSync(packed) ? await readFile(packed) : "");
}
