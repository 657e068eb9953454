import { type Author, MAX_LISTED_COMMITS } from "@deskhand/protocol";
import type { Manifest, SavedRepository } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import type { BranchRow } from "../../services/git/core/tables.ts";
import { findBranch } from "../../services/git/pushes/rows.ts";
import type { TaskRepository } from "../../work/tasks/repositories.ts";
import { forkPointOf } from "../changes/fork-point.ts";
import { type Objects, openObjects } from "../changes/objects.ts";
import { toSavedName } from "../changes/saved-names.ts";
import { counted, unpack } from "../changes/uncommitted.ts";
import { differing, entangled, type Kept, keepIn, listCommits, treeAt } from "./trees.ts";

export interface BranchNeeds {
  db: Db;
  git: Git;
  checkpoints: Pick<Checkpoints, "storeOf">;
}

export interface Going {
  taskId: string;
  branch: string;
  /** For the commit that undoes what is upstream. */
  message: string;
  author: Author;
}

export interface BranchMove {
  repository: TaskRepository;
  seen: BranchRow;
  by: "reset" | "commit";
  /** Null in a repository that had no commit. */
  head: string | null;
  row: Pick<BranchRow, "commit" | "sent">;
  /** How many of other people's commits it keeps. */
  kept: number;
}

export const refOf = (branch: string) => `refs/heads/${toSavedName(branch)}`;

/** Works out where a working branch goes back to, and moves no ref. Null when the task has pushed nothing since. */
export async function planBranch(
  needs: BranchNeeds,
  going: Going,
  repository: TaskRepository,
  saved: SavedRepository,
): Promise<BranchMove | null> {
  const { taskId, branch } = going;
  const seen = await findBranch(needs.db, { taskId, repositoryId: repository.id, name: branch });
  const earlier = saved.refs.find(({ name }) => name === refOf(branch))?.commit ?? saved.pushed;
  if (!seen?.commit || seen.commit === earlier) return null;
  const objects = openObjects(needs.git, repository.id);
  if (earlier !== null && earlier !== saved.pushed && !(await objects.has(earlier))) {
    // The mirror is given the commits that only the checkpoint has.
    await unpack(objects, saved.pack?.chunks ?? [], counted(needs.checkpoints.storeOf(taskId).readChunk));
  }

  const upstream = await needs.git.resolve(repository, upstreamRef(branch));
  const sent = await arrived(objects, seen.sent, upstream);
  if (upstream === null || (earlier !== null && (await objects.contains(earlier, upstream)))) {
    const commit = upstream === null && earlier === seen.start ? null : earlier;
    return { repository, seen, by: "reset", head: earlier, row: { commit, sent }, kept: 0 };
  }

  const { base, commits } = await othersWork(needs, objects, { repository, seen, earlier, upstream });
  const ownTree = await treeAt(objects, earlier);
  const tree = await keepIn(objects, ownTree, [...base, ...commits]);
  const uncommitted = new Set([...saved.deleted, ...[...saved.files, ...saved.staged].map(({ path }) => path)]);
  const clashing = (await differing(objects, ownTree, tree)).filter((path) => uncommitted.has(toSavedName(path)));
  if (clashing.length > 0) throw entangled(`What others have added to ${branch}`, clashing);
  const head = tree === (await objects.treeOf(upstream)) ? upstream : await objects.commit(tree, [upstream], going);
  return { repository, seen, by: "commit", head, row: { commit: head, sent }, kept: commits.length };
}

/**
 * Forgets the last offers that upstream has not taken. Should one turn out to have arrived after all, it then counts as
 * someone else's, and is never pushed over.
 */
async function arrived(objects: Objects, sent: string[], upstream: string | null): Promise<string[]> {
  const last = sent.at(-1);
  if (last === undefined || upstream === null) return [];
  const hasArrived = last === upstream || ((await objects.has(last)) && (await objects.contains(upstream, last)));
  return hasArrived ? sent : arrived(objects, sent.slice(0, -1), upstream);
}

interface Span {
  repository: TaskRepository;
  seen: BranchRow;
  earlier: string | null;
  upstream: string;
}

/** What the branch has gained that is not the task's: from its base branch, and from people who pushed to it. */
async function othersWork(
  needs: BranchNeeds,
  objects: Objects,
  { repository, seen, earlier, upstream }: Span,
): Promise<Record<"base" | "commits", Kept[]>> {
  const forkOf = async (commit: string | null) => commit && forkPointOf(needs, seen.taskId, repository, commit);
  const [was, is] = await Promise.all([forkOf(earlier), forkOf(upstream)]);
  const changeOf = async (from: string | null, to: string, label: string): Promise<Kept> => ({
    from: await treeAt(objects, from),
    to: await objects.treeOf(to),
    label,
  });
  const hasMoved = is !== null && !(was !== null && (await objects.contains(was, is)));
  const base = hasMoved ? [await changeOf(was, is, `What the branch took in from ${repository.baseBranch}`)] : [];

  const since = [earlier, is].flatMap((commit) => (commit ? `^${commit}` : []));
  const continued = repository.continuedFrom ? await listCommits(objects, [repository.continuedFrom, ...since]) : [];
  const others = new Set([...seen.others, ...continued.map(({ id }) => id)]);
  const theirs =
    others.size > 0 ? (await listCommits(objects, [upstream, ...since])).filter(({ id }) => others.has(id)) : [];
  if (theirs.length >= MAX_LISTED_COMMITS) {
    const message = `Other people have added too many commits to ${seen.name} to keep apart. Fork the task instead.`;
    throw conflict("entangled", message);
  }
  const commits: Kept[] = [];
  for (const { id, parents, label } of theirs) {
    const [first = null, ...merged] = parents;
    // A merge's own change is what its author did beyond git's merging.
    let from = first;
    for (const parent of merged) {
      from &&= await objects.commit((await objects.merge(from, parent)).tree, [from, parent]);
    }
    const change = await changeOf(from, id, label);
    if (change.from !== change.to) commits.push(change);
  }
  return { base, commits };
}

/** The same work, on the heads at which the rewind left the working branches. */
export function onHeads(manifest: Manifest, branch: string, heads: Record<string, string>): Manifest {
  const byName = new Map(Object.entries(heads));
  function move(saved: SavedRepository): SavedRepository {
    const commit = saved.name === null ? undefined : byName.get(saved.name);
    if (commit === undefined) return saved;
    const name = refOf(branch);
    return {
      ...saved,
      head: saved.branch === toSavedName(branch) ? commit : saved.head,
      refs: [...saved.refs.filter((ref) => ref.name !== name), { name, commit }],
      pushed: commit,
      bases: [...new Set([...saved.bases, commit])],
    };
  }
  return { ...manifest, repositories: manifest.repositories.map(move) };
}
