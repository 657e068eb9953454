import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { SavedFile, SavedRepository } from "@deskhand/protocol/link";
import { raw, textOf } from "../../../shared/byte-strings.ts";
import { askGit } from "../../workspace/run-git.ts";
import { START_REF } from "../../workspace/stand.ts";
import { git, linesOf, statOf } from "../common/paths.ts";
import type { Store } from "../common/store.ts";
import { bytesIn } from "./files.ts";

export interface CaughtUp {
  saved: SavedRepository;
  /** Saved files that the newer commits changed too. */
  displaced: SavedFile[];
  /** The branch that holds saved commits which the newer ones do not include. */
  spareBranch: string | null;
}

/**
 * The mirror's working branch may have moved since the checkpoint: the sandbox pushed and then died, or someone pushed
 * upstream. The newer commits then win, and the saved work is laid over them.
 */
export async function catchUp(root: string, saved: SavedRepository, branch: string): Promise<CaughtUp> {
  const unchanged = { saved, displaced: [], spareBranch: null };
  const ask = (...args: string[]) => askGit(textOf(root), args);
  const includes = async (commit: string, other: string) =>
    (await ask("merge-base", "--is-ancestor", other, commit)) !== null;

  const name = `refs/heads/${branch}`;
  const newest = await ask("rev-parse", "--verify", "--quiet", textOf(name));
  const ours = saved.refs.find((ref) => ref.name === name)?.commit ?? null;
  if (newest === null || newest === saved.pushed || (ours !== null && (await includes(ours, newest)))) return unchanged;

  const refs = [...saved.refs.filter((ref) => ref.name !== name), { name, commit: newest }];
  const isOrphaned = ours !== null && ours !== saved.pushed && !(await includes(newest, ours));
  // The task never pushed, so these are not its commits: the repository was empty when it began.
  if (isOrphaned && newest === (await ask("rev-parse", "--verify", "--quiet", START_REF))) return unchanged;
  const spareBranch = isOrphaned ? `recovered-${ours.slice(0, 8)}` : null;
  if (isOrphaned) refs.push({ name: `refs/heads/${spareBranch}`, commit: ours });
  if (saved.branch !== branch) return { saved: { ...saved, refs }, displaced: [], spareBranch };

  const listing =
    ours === null ? ["ls-tree", "-r", "--name-only", "-z"] : ["diff-tree", "-r", "--name-only", "-z", ours];
  const moved = new Set(linesOf(await git(root, [...listing, newest]), "\0"));
  const stays = (path: string) => !moved.has(path);
  return {
    saved: {
      ...saved,
      head: newest,
      refs,
      staged: saved.staged.filter(({ path }) => stays(path)),
      intended: saved.intended.filter(stays),
      deleted: saved.deleted.filter(stays),
      files: saved.files.filter(({ path }) => stays(path)),
      // A merge or rebase that was in progress belongs to the old head.
      gitFiles: saved.gitFiles.filter(({ path }) => /^(config$|info\/|lfs\/|logs\/)/.test(path)),
    },
    displaced: saved.files.filter(({ path }) => !stays(path)),
    spareBranch,
  };
}

export async function isOnDisk(store: Store, root: string, file: SavedFile): Promise<boolean> {
  const stat = statOf(`${root}/${file.path}`);
  if (file.kind !== "file" || !stat?.isFile() || stat.size !== file.content.size) return false;
  return (await readFile(raw(`${root}/${file.path}`))).equals(await buffer(bytesIn(store, file.content)));
}
