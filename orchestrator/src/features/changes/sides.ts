import { join } from "node:path";
import type { Manifest, SavedRepository } from "@deskhand/protocol/link";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { createLocks } from "../../base/locks.ts";
import type { Log } from "../../base/log.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { type Git, servedRef, workRef } from "../../services/git/context/git.ts";
import { findBranch } from "../../services/git/pushes/rows.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { repositoriesOfTask, type TaskRepository } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { Range } from "./diff.ts";
import { forkPointOf } from "./fork-point.ts";
import { findMerge } from "./merges.ts";
import type { Objects } from "./objects.ts";
import { type Build, openSnapshots, type Snapshot, type Snapshots } from "./snapshots.ts";
import { codeReviews } from "./tables.ts";
import { commitSavedWork, isDirty } from "./uncommitted.ts";

export type Since = "base" | "review";

/** What to compare for one repository. */
export interface Sides extends Range {
  repository: TaskRepository;
  objects: Objects;
  head: string | null;
  /** The agent's newest commit, which may be ahead of `head`. */
  tip: string | null;
  /** What lies beyond this is not on the working branch in the mirror, so a merge would leave it behind. */
  committed: string;
  /** Where the task's own commits begin. */
  fork: string | null;
  /** The base branch's head. Null if there is none, and once the task is done. */
  base: string | null;
  /** The commits that others added to the working branch. */
  others: string[];
  /** What the last checkpoint has of it. */
  saved: SavedRepository | undefined;
  reviewed: boolean;
}

export interface SideFinder {
  sidesOf(task: TaskRow, since: Since): Promise<Sides[]>;
  /** New objects go to `draft`, if that is given. */
  objectsOf(taskId: string, repository: RepositoryRow, draft?: string): Promise<Objects>;
  /** Makes a snapshot that `objectsOf` then has, for as long as it is among the newest. */
  snapshot(taskId: string, repository: RepositoryRow, inputs: unknown, build: Build): Promise<Snapshot>;
}

export interface SideOptions {
  db: Db;
  log: Log;
  git: Git;
  checkpoints: Pick<Checkpoints, "storeOf" | "snapshotsOf">;
}

const MAX_BASES_ASKED = 20;

export function createSideFinder({ db, log, git, checkpoints }: SideOptions): SideFinder {
  const withLock = createLocks();
  const snapshotsOf = (taskId: string, { id }: RepositoryRow, kept: string | null) =>
    openSnapshots(git, id, join(checkpoints.snapshotsOf(taskId), id), kept);
  async function reviewOf(taskId: string, { id }: RepositoryRow) {
    const its = and(eq(codeReviews.taskId, taskId), eq(codeReviews.repositoryId, id));
    return (await db.select().from(codeReviews).where(its))[0];
  }

  /** `bases` are where a commit that is only in a snapshot meets the mirror. */
  async function forkOf(taskId: string, repository: RepositoryRow, objects: Objects, tip: string, bases: string[]) {
    const forks = await Promise.all(
      bases.slice(0, MAX_BASES_ASKED).map((base) => forkPointOf({ db, git }, taskId, repository, base)),
    );
    const known = forks.filter((fork) => fork !== null);
    if (known.length === 0) return null;
    const fork = bases[0] === tip && bases.length === 1 ? (known[0] ?? null) : await objects.mergeBase([tip, ...known]);
    const merge = await findMerge(db, taskId, repository.id);
    return merge && fork !== null && (await objects.contains(fork, merge.head)) ? merge.fork : fork;
  }

  /** A done task's branch can move on, as when a later task continues it. */
  async function mergedHead({ id, stage }: TaskRow, repository: RepositoryRow): Promise<string | null> {
    const merge = stage === "done" && (await findMerge(db, id, repository.id));
    return merge ? git.resolve(repository, merge.head) : null;
  }

  async function sidesIn(task: TaskRow, branch: string, repository: TaskRepository, since: Since, store: Saved) {
    const review = await reviewOf(task.id, repository);
    const snapshots = snapshotsOf(task.id, repository, review?.commit ?? null);
    const head = (await mergedHead(task, repository)) ?? (await git.resolve(repository, workRef(branch)));
    const saved = store.manifest?.repositories.find(({ name }) => name === repository.name);
    const { replaced = [], others = [] } =
      (await findBranch(db, { taskId: task.id, repositoryId: repository.id, name: branch })) ?? {};

    let work: Snapshot = { commit: null, parent: null };
    if (saved && (isDirty(saved) || saved.head !== head)) {
      const inputs = [head, saved.head, saved.branch, saved.pushed, saved.pack, saved.files, saved.deleted];
      work = await snapshots
        .make(inputs, (objects, scratch) =>
          commitSavedWork(objects, scratch, { ...store, saved, branch, head, replaced }),
        )
        .catch((err: unknown) => {
          // What a sandbox sent must not hide what it committed.
          log.warn({ err, taskId: task.id }, "Could not read a checkpoint's uncommitted work");
          return work;
        });
    }

    const objects = await snapshots.all();
    const tip = work.commit === null ? head : work.parent;
    const bases = tip === head && head !== null ? [head] : (saved?.bases ?? []);
    const fork = tip === null ? null : await forkOf(task.id, repository, objects, tip, bases);
    const from = fork ?? (await objects.emptyTree());
    const base = task.stage === "done" ? null : await git.resolve(repository, servedRef(repository.baseBranch));
    const sides = {
      ...{ repository, objects, head, tip, fork, base, others, saved },
      from,
      to: work.commit ?? head ?? from,
      committed: head ?? from,
    };
    if (!review || !(await objects.has(review.commit))) return { ...sides, reviewed: false };
    if (since === "base") return { ...sides, reviewed: true };
    const seen = await withBase(snapshots, objects, review.commit, fork);
    return { ...sides, reviewed: true, from: seen, objects: await snapshots.all() };
  }

  return {
    objectsOf: (taskId, repository, draft) => snapshotsOf(taskId, repository, null).all(draft),

    snapshot: (taskId, repository, inputs, build) =>
      withLock(taskId, async () =>
        snapshotsOf(taskId, repository, (await reviewOf(taskId, repository))?.commit ?? null).make(inputs, build),
      ),

    async sidesOf(task, since) {
      const { branch } = task;
      if (branch === null) return [];
      const repositories = await repositoriesOfTask(db, task);
      return withLock(task.id, async () => {
        const { latest, readChunk } = checkpoints.storeOf(task.id);
        const store = { manifest: await latest(), readChunk };
        const sides: Sides[] = [];
        for (const repository of repositories) sides.push(await sidesIn(task, branch, repository, since, store));
        return sides;
      });
    },
  };
}

interface Saved {
  manifest: Manifest | null;
  readChunk(hash: string): Promise<Buffer>;
}

/** What was reviewed, with whatever the agent has since taken in from the base branch, which is not its change. */
async function withBase(snapshots: Snapshots, all: Objects, reviewed: string, fork: string | null): Promise<string> {
  if (fork === null || reviewed === (await all.emptyTree()) || (await all.contains(reviewed, fork))) return reviewed;
  const build = async (objects: Objects) => {
    const { tree } = await objects.merge(reviewed, fork);
    return { commit: await objects.commit(tree, [reviewed, fork]), parent: reviewed };
  };
  return (await snapshots.make([reviewed, fork], build, reviewed)).commit ?? reviewed;
}
