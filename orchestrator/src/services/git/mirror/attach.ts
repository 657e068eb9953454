import { existsSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { syncFolder } from "../../../base/durable.ts";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../context/context.ts";
import { CLAIM_REF, servedRef, upstreamRef } from "../core/refs.ts";
import { collect, runGit, streamGit } from "../core/run.ts";
import { type Access, checkCredential } from "../upstream/access.ts";
import type { Remote } from "../upstream/upstream.ts";
import { chooseBase, refuseSpecs, type Survey } from "./base-branch.ts";

/** Asks upstream what it has, which is quick however large it is. */
export async function survey(context: Context, remote: Remote): Promise<Survey> {
  checkCredential(remote.address, remote.credential);
  return context.inScratch(async (folder) => {
    const listing = await context.upstream.git(folder, remote, {
      command: "ls-remote",
      flags: ["--symref"],
      rest: ["HEAD", servedRef("*")],
      timeoutMs: 60_000,
    });
    const heads = [...listing.matchAll(/^([\da-f]+)\trefs\/heads\/(.+)$/gm)];
    const branches = heads.map(([, , name = ""]) => name);
    const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? null;
    if (heads.length > 0) return { branches, head, format: heads[0]?.[1]?.length === 64 ? "sha256" : "sha1" };

    // Only a clone learns which branch an empty repository expects.
    const flags = ["--bare", "--no-local"];
    await context.upstream.git(folder, remote, { command: "clone", flags, rest: ["empty"] });
    const ask = async (...args: string[]) => (await runGit(join(folder, "empty"), args)).trim();
    return {
      branches,
      head: await ask("branch", "--show-current"),
      format: await ask("rev-parse", "--show-object-format"),
    };
  });
}

export async function baseBranchOf(folder: string, remote: Remote, found: Survey, asked?: string): Promise<string> {
  const branch = asked?.replace(/^refs\/heads\//, "");
  if (branch === undefined) return chooseBase(remote.address.name, found);
  const valid = await runGit(folder, ["check-ref-format", "--normalize", servedRef(branch)]).catch(() => "");
  if (valid !== `${servedRef(branch)}\n` || branch.startsWith("-") || branch === "HEAD") {
    throw new UserError("bad_branch", `${JSON.stringify(branch)} is not a valid name for a branch.`);
  }
  refuseSpecs(branch);
  return chooseBase(remote.address.name, found, branch);
}

export async function fetchBranches(
  context: Context,
  path: string,
  remote: Remote,
  into: string,
  config: Access["config"] = [],
): Promise<void> {
  await context.upstream.git(path, remote, {
    command: "fetch",
    config,
    flags: ["--quiet", "--prune", "--update-shallow", "--no-write-fetch-head", "--no-recurse-submodules"],
    // As a pattern, the claim may be missing.
    rest: [`+${servedRef("*")}:${into}*`, "+refs/tags/*:refs/tags/*", `+${CLAIM_REF}*:${CLAIM_REF}*`],
  });
}

/**
 * On a disk that ignores case, as macOS's does, the branches `Fix` and `fix` would be one file. There the refs go in a
 * reftable, if git is 2.47 or later. Elsewhere they stay in files, which an older git can open too.
 */
export async function initBare(path: string, format: string, head: string): Promise<void> {
  await writeFile(join(path, "description"), "A mirror of Deskhand's\n");
  const ignoresCase = existsSync(join(path, "DESCRIPTION"));
  const config: Access["config"] = [["init.defaultRefFormat", ignoresCase ? "reftable" : "files"]];
  await runGit(path, ["init", "--bare", `--object-format=${format}`, `--initial-branch=${head}`], { config });
}

/** The mirror is made aside and moved into place whole. Returns the base branch. */
export async function makeMirror(context: Context, id: string, remote: Remote, asked?: string): Promise<string> {
  const found = await survey(context, remote);
  return context.inScratch(async (folder) => {
    const baseBranch = await baseBranchOf(folder, remote, found, asked);
    await initBare(folder, found.format, baseBranch);
    // Syncing each of thousands of refs would take most of the time, so they are packed and synced as one file.
    const config: Access["config"] = [["core.fsync", "objects"]];
    await fetchBranches(context, folder, remote, upstreamRef(""), config);
    const copy = `--format=create ${servedRef("%(refname:lstrip=2)")} %(objectname)`;
    const input = await collect(streamGit(folder, ["for-each-ref", copy, upstreamRef("")]));
    await runGit(folder, ["update-ref", "--stdin"], { input, config });
    await runGit(folder, ["pack-refs", "--all"]);
    await rename(folder, context.mirror(id).path);
    await syncFolder(dirname(context.mirror(id).path));
    return baseBranch;
  });
}
