import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { type Checkout, type Notify, originRef, saidBy } from "./checkout.ts";
import { removeTrees } from "./owner.ts";
import { forceCheckout } from "./stand.ts";

const AT_ONCE = 4;

interface Submodule {
  name: string;
  path: string;
  url: string;
}

/** Points each submodule at the orchestrator, which alone decides what its declared address means, and clones it. */
export async function checkOutSubmodules(
  checkout: Checkout,
  label: string,
  notify: Notify,
  inEach: (submodule: Checkout, label: string) => Promise<void>,
): Promise<void> {
  const submodules = await declaredIn(checkout);
  if (submodules.length === 0) return;
  for (const { name, url } of submodules) {
    await checkout.git(["config", `submodule.${name}.url`, url]);
    await checkout.git(["config", `submodule.${name}.active`, "true"]);
  }
  const env = { GIT_LFS_SKIP_SMUDGE: "1", GIT_LITERAL_PATHSPECS: "1" };
  const checkOut = async (next: Submodule) => {
    const folder = join(checkout.folder, next.path);
    const update = () => checkout.git(["submodule", "--quiet", "update", "--", next.path], { env });
    const empty = () => removeTrees(folder).then(() => mkdir(folder));
    try {
      // In a checkout that was moved, what a build left may stand where the new commit has a file.
      await (existsSync(join(folder, ".git")) ? update().catch(() => empty().then(update)) : update());
      // It is not there when its `update` setting is `none`.
      if (existsSync(join(folder, ".git"))) await inEach(checkout.at(folder, next.url), `${label}/${next.path}`);
    } catch (error) {
      // In a checkout that was moved, it would stay at the wrong commit.
      await empty();
      notify("warning", `The submodule ${label}/${next.path} could not be fetched, and is empty. ${saidBy(error)}`);
    }
  };
  const limit = pLimit(AT_ONCE);
  await Promise.all(submodules.map((submodule) => limit(checkOut, submodule)));
}

/** Lets `git submodule update --init` find a submodule that the base branch has gained since the clone. */
export async function pointNewSubmodules(checkout: Checkout, baseBranch: string): Promise<void> {
  for (const { name, url } of await readDeclarations(checkout, `--blob=${originRef(baseBranch)}:.gitmodules`)) {
    const key = `submodule.${name}.url`;
    if ((await checkout.ask(["config", key])) !== url) await checkout.git(["config", key, url]);
  }
}

/** Removes those of `former` that the commit now checked out does not have. Git leaves their files behind. */
export async function dropSubmodules(checkout: Checkout, former: Submodule[]): Promise<void> {
  const now = former.length > 0 ? await declaredIn(checkout) : [];
  const gone = former.filter((one) => !now.some(({ name, path }) => name === one.name && path === one.path));
  if (gone.length === 0) return;
  const modules = join(await checkout.gitFolder(), "modules");
  for (const { name, path } of gone) {
    // Git refuses such a name, so it has no folder.
    const own = name.split("/").includes("..") ? [] : [join(modules, name)];
    await removeTrees(join(checkout.folder, path), ...own);
    await checkout.attempt(["config", "--remove-section", `submodule.${name}`]);
  }
  // Ordinary files may have taken a submodule's place.
  await forceCheckout(checkout);
}

/** Visits a checkout, and then each submodule that is checked out below it. */
export async function eachCheckout(checkout: Checkout, visit: (checkout: Checkout) => Promise<unknown>): Promise<void> {
  await visit(checkout);
  for (const { path, url } of await declaredIn(checkout)) {
    const folder = join(checkout.folder, path);
    if (existsSync(join(folder, ".git"))) await eachCheckout(checkout.at(folder, url), visit);
  }
}

export async function declaredIn(checkout: Checkout): Promise<Submodule[]> {
  if (!existsSync(join(checkout.folder, ".gitmodules"))) return [];
  const index = await checkout.git(["ls-files", "--stage", "-z"]);
  const pinned = new Set([...index.matchAll(/(?:^|\0)160000 \w+ \d\t([^\0]+)/g)].map(([, path]) => path));
  return (await readDeclarations(checkout, "--file=.gitmodules")).filter(({ path }) => pinned.has(path));
}

async function readDeclarations(checkout: Checkout, source: string): Promise<Submodule[]> {
  // A missing or malformed file declares nothing.
  const listing = await checkout.git(["config", "--no-includes", source, "--list", "-z"]).catch(() => "");
  return [...listing.matchAll(/(?:^|\0)submodule\.([^\n\0]+)\.path\n([^\0]+)/g)].map(([, name = "", path = ""]) => ({
    name,
    path: path.replace(/\/$/, ""),
    url: `${checkout.url}/modules/${Buffer.from(name).toString("hex")}`,
  }));
}
