import { join } from "node:path";
import type { Context } from "../context/context.ts";
import { type Mirror, mergeBase } from "../core/mirror.ts";

/** Mode 0 deletes. */
export interface TreeEdit {
  path: string;
  mode: string;
  id: string;
}

export async function editTree(
  context: Context,
  mirror: Mirror,
  from: string | null,
  edits: TreeEdit[],
): Promise<string> {
  return context.inScratch(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    if (from) await mirror.run(["read-tree", from], { env });
    const input = edits.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join("");
    await mirror.run(["update-index", "--verbose", "-z", "--index-info"], { env, input });
    return (await mirror.run(["write-tree"], { env })).trim();
  });
}

export async function commitTree(
  context: Context,
  mirror: Mirror,
  { tree, parents, message }: { tree: string; parents: string[]; message: string },
): Promise<string> {
  const { name, email } = await context.author();
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  const args = ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])];
  return (await mirror.run(args, { env, input: `${message.replaceAll("\0", "")}\n` })).trim();
}

/**
 * A commit that contains both. It is a merge rather than a rebase because approvals name commits.
 * Where both changed one file, `theirs` stands, since a person wrote it; the other stays in the history.
 */
export async function joinSpecs(context: Context, mirror: Mirror, theirs: string, ours: string): Promise<string> {
  const base = await mergeBase(mirror, [theirs, ours]);
  if (base === ours) return theirs;
  if (base === theirs) return ours;
  const from = base ?? (await mirror.run(["mktree"], { input: "" })).trim();
  const taken = new Set((await editsBetween(mirror, from, theirs)).map(({ path }) => path));
  const edits = (await editsBetween(mirror, from, ours)).filter(({ path }) => !taken.has(path));
  const tree = await editTree(context, mirror, theirs, edits);
  return commitTree(context, mirror, { tree, parents: [theirs, ours], message: "Merge plans" });
}

async function editsBetween(mirror: Mirror, from: string, to: string): Promise<TreeEdit[]> {
  const diff = await mirror.run(["diff-tree", "-r", "-z", "--no-renames", from, to]);
  return [...diff.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)].map(([, mode = "", id = "", path = ""]) => ({
    mode,
    id,
    path,
  }));
}
