import { mkdir, writeFile } from "node:fs/promises";
import { Readable } from "node:stream";
import type { SavedRepository } from "@deskhand/protocol/link";
import { raw, textOf } from "../../../shared/byte-strings.ts";
import { askGit, GitError, runGit } from "../../workspace/run-git.ts";
import { asLines, git, gitFolderOf, linesOf, statOf, typesOf } from "../common/paths.ts";
import type { Store } from "../common/store.ts";
import { bytesIn, removeFiles, writeFiles } from "./files.ts";

/** Brings in the commits and staged files. It changes no ref and no file. False if they are another repository's. */
export async function restoreObjects(store: Store, root: string, saved: SavedRepository): Promise<boolean> {
  if (!statOf(`${root}/.git`)) {
    if (saved.bases.length > 0) return false;
    // A submodule that the agent added is saved whole.
    await mkdir(raw(root), { recursive: true });
    await git(root, ["init", "--quiet", `--object-format=${saved.head?.length === 64 ? "sha256" : "sha1"}`]);
  }
  // After a force-push, no branch leads to them any more, but the mirror keeps them.
  const present = await typesOf(root, saved.bases);
  const missing = saved.bases.filter((base) => !present.has(base));
  if (missing.length > 0) {
    const args = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--stdin"];
    try {
      await git(root, [...args, "origin"], { input: asLines(missing) });
    } catch (error) {
      if (error instanceof GitError && /not our ref/.test(error.stderr)) return false;
      throw error;
    }
  }
  if (saved.pack === null) return true;
  // Git would report a failed download only as an early end of its input.
  const input = Readable.from(bytesIn(store, saved.pack));
  await runGit(textOf(root), ["index-pack", "--stdin"], { input }).catch((error) => {
    throw input.errored ?? error;
  });
  return true;
}

/** Makes the refs, the index and the work tree what they were. */
export async function restoreState(store: Store, root: string, saved: SavedRepository): Promise<void> {
  const gitFolder = await gitFolderOf(root);
  await restoreRefs(root, saved);
  // After the refs, which would add to the stash's log; before the checkout, which needs filters and LFS objects.
  await writeFiles(store, gitFolder, saved.gitFiles);
  if (saved.name === null && gitFolder === `${root}/.git`) await pointAtWorkTree(gitFolder);

  const tree = saved.head ?? (await git(root, ["mktree"])).trim();
  await git(root, ["read-tree", "--reset", "-u", "--no-recurse-submodules", tree], {
    config: await lenientFilters(root),
  });
  if (saved.branch !== null) await writeHead(root, gitFolder, saved.branch);
  else await git(root, ["update-ref", "--no-deref", "HEAD", tree]);

  if (saved.staged.length > 0) {
    // Removals first: a staged folder may stand where a file was.
    const entries = saved.staged.toSorted((a, b) => Math.sign(Number(a.mode)) - Math.sign(Number(b.mode)));
    const lines = entries.map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}`);
    await git(root, ["update-index", "-z", "--index-info"], { input: asLines(lines, "\0") });
  }
  await removeFiles(root, saved.deleted);
  await writeFiles(store, root, saved.files);

  const intended = saved.intended.filter((path) => statOf(`${root}/${path}`));
  if (intended.length > 0) {
    const args = ["add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"];
    await git(root, args, { input: asLines(intended, "\0"), env: { GIT_LITERAL_PATHSPECS: "1" } });
  }
}

/** A filter's program may not be installed yet, and an LFS object may be lost. Neither is a reason to restore nothing. */
async function lenientFilters(root: string): Promise<string[]> {
  const required = await askGit(textOf(root), ["config", "--name-only", "--get-regexp", "^filter\\..*\\.required$"]);
  return ["lfs.skipDownloadErrors=true", ...linesOf(required ?? "").map((key) => `${key}=false`)];
}

async function restoreRefs(root: string, saved: SavedRepository): Promise<void> {
  const names = new Set(saved.refs.map(({ name }) => name));
  const cloned = linesOf(await git(root, ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags"]));
  const clashes = (tag: string) =>
    saved.refs.some(({ name }) => name.startsWith(`${tag}/`) || tag.startsWith(`${name}/`));
  const unwanted = cloned.filter((name) => (name.startsWith("refs/tags/") ? clashes(name) : !names.has(name)));
  const deletions = unwanted.map((name) => `delete ${name}`);
  const updates = saved.refs.map(({ name, commit }) => `update ${name} ${commit}`);
  // In two steps, because `a` must be gone before `a/b` can be made.
  for (const commands of [deletions, updates]) {
    if (commands.length > 0) await git(root, ["update-ref", "--stdin"], { input: asLines(commands) });
  }
}

async function writeHead(root: string, gitFolder: string, branch: string): Promise<void> {
  const target = `refs/heads/${branch}`;
  // A command's arguments can only be UTF-8.
  if (textOf(target).includes("\uFFFD")) await writeFile(raw(`${gitFolder}/HEAD`), raw(`ref: ${target}\n`));
  else await git(root, ["symbolic-ref", "HEAD", textOf(target)]);
}

/** The saved settings name the work tree from where a submodule's git folder used to be. */
async function pointAtWorkTree(gitFolder: string): Promise<void> {
  await git("/", ["config", "--file", textOf(`${gitFolder}/config`), "core.worktree", ".."]);
}
