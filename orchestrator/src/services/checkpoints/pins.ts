import type { Manifest } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import type { Caller } from "../../base/outward.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import type { Git } from "../git/context/git.ts";

/** Refs in a mirror that keep commits which a task rests on, after no branch leads to them. */
export const taskRefs = (taskId: string): string => `refs/deskhand/tasks/${taskId}/`;

const baseRefs = (taskId: string) => `${taskRefs(taskId)}bases/`;
const asLines = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

export type Mirrors = Pick<Git, "run" | "mirrorPath">;

/** Keeps these commits of the mirror's for a checkpoint. Returns those that the mirror does not have. */
async function pin(git: Mirrors, repositoryId: string, taskId: string, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const mirror = git.mirrorPath(repositoryId);
  const types = await git.run(mirror, ["cat-file", "--batch-check=%(objecttype)"], { input: asLines(commits) });
  const found = types.split("\n");
  const missing = commits.filter((_, index) => found[index] !== "commit");
  if (missing.length > 0) return missing;
  const updates = [...new Set(commits)].map((commit) => `update ${baseRefs(taskId)}${commit} ${commit}`);
  await git.run(mirror, ["update-ref", "--stdin"], { input: asLines(updates) });
  return [];
}

/** The commits that a checkpoint rests on, each as `<repository> <commit>`. */
export const basesOf = ({ repositories }: Manifest): string[] =>
  repositories.flatMap(({ name, bases }) => bases.map((base) => `${name} ${base}`));

/** Pins those of a checkpoint's commits that are not in `pinned`, and adds them to it. Returns those that a mirror lacks. */
export async function pinBases(
  { db, git }: { db: Db; git: Mirrors },
  { taskId, projectId }: Omit<Caller, "epoch">,
  manifest: Manifest,
  pinned: Set<string>,
): Promise<string[]> {
  const wanted = manifest.repositories.filter(
    ({ name, bases }) => name !== null && bases.some((base) => !pinned.has(`${name} ${base}`)),
  );
  const missing: string[] = [];
  for (const repository of wanted.length > 0 ? await repositoriesOf(db, projectId) : []) {
    const bases = wanted.find(({ name }) => name === repository.name)?.bases ?? [];
    const lacking = await pin(git, repository.id, taskId, bases);
    missing.push(...lacking);
    if (lacking.length === 0) for (const base of bases) pinned.add(`${repository.name} ${base}`);
  }
  return missing;
}

export function unpinExcept(git: Mirrors, repositoryId: string, taskId: string, kept: string[]): Promise<void> {
  const refs = new Set(kept.map((commit) => baseRefs(taskId) + commit));
  return deleteRefs(git, repositoryId, baseRefs(taskId), (ref) => !refs.has(ref));
}

export async function deleteRefs(
  git: Mirrors,
  repositoryId: string,
  prefix: string,
  isUnwanted: (ref: string) => boolean,
): Promise<void> {
  const mirror = git.mirrorPath(repositoryId);
  const refs = (await git.run(mirror, ["for-each-ref", "--format=%(refname)", prefix])).split("\n").filter(Boolean);
  const deletions = refs.filter(isUnwanted).map((ref) => `delete ${ref}`);
  if (deletions.length > 0) await git.run(mirror, ["update-ref", "--stdin"], { input: asLines(deletions) });
}

export const ALL_TASK_REFS = "refs/deskhand/tasks/";
export const taskOfRef = (ref: string): string => ref.slice(ALL_TASK_REFS.length).split("/")[0] ?? "";
