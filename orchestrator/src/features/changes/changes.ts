import { Readable } from "node:stream";
import type { Actor, BaseUpdate, Changes, changeApi, ResponseOf, Task, Warning } from "@deskhand/protocol";
import type * as z from "zod";
import { conflict, notFound } from "../../base/errors.ts";
import { createLocks } from "../../base/locks.ts";
import { atMost } from "../../base/patience.ts";
import { taskRefs } from "../../services/checkpoints/pins.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { dueRestacks } from "../../work/tasks/stack.ts";
import { commentMessage, linePlace } from "../plans/comments.ts";
import { type Checkouts, createCheckouts } from "./checkout.ts";
import { findCommit } from "./commits.ts";
import { type Patch, readPatches } from "./diff.ts";
import { createFreshener, type FreshOptions } from "./fresh.ts";
import { askToMend } from "./mend.ts";
import { createMerger, type MergeOptions, type MergeRequest } from "./merge.ts";
import { openObjects } from "./objects.ts";
import { present, wholeDiff } from "./present.ts";
import { recordShown } from "./shown.ts";
import { createSideFinder, type SideFinder, type SideOptions, type Since } from "./sides.ts";
import { codeReviews } from "./tables.ts";
import { type ConflictWatch, createConflictWatch } from "./unresolved.ts";
import { createUpdater, type UpdateOptions } from "./update.ts";
import { createWarner, type Warner } from "./warner.ts";

type PatchRequest = z.output<typeof changeApi.patches.body>;
type Batch = z.output<typeof changeApi.comment.body> & { key?: string };

/** Past this the diff is of what the mirror has, and a merge refuses whatever the fetch then brings. */
const FETCH_WAIT_MS = 5000;

/** A task's changes to its repositories. All of it works from the mirrors and the last checkpoint, with no sandbox. */
export interface ChangeReviews {
  checkouts: Checkouts;
  conflicts: ConflictWatch;
  finder: SideFinder;
  warner: Warner;
  list(taskId: string, since: Since): Promise<Changes>;
  commit(taskId: string, commit: string): Promise<ResponseOf<typeof changeApi.commit>>;
  /** About all of the task's work, or about one of its commits. */
  warnings(taskId: string, commit?: string): Promise<Warning[]>;
  /** For the end of a turn: tells the agent of any bytes that its edits lost. */
  askToMend(taskId: string): Promise<void>;
  commitDiff(taskId: string, commit: string): Promise<Readable>;
  patches(taskId: string, request: PatchRequest, signal?: AbortSignal): Promise<Patch[]>;
  /**
   * With several repositories, each path starts with its repository's name. `isReview` is false for a reader who could
   * not merge, whose reading must not stand for another's.
   */
  diff(taskId: string, since: Since, isReview?: boolean): Promise<Readable>;
  comment(taskId: string, batch: Batch, by: Actor): Promise<Task>;
  /** Safe to repeat: what has landed is not merged again. */
  merge(taskId: string, request: MergeRequest, by: Actor): Promise<ResponseOf<typeof changeApi.merge>>;
  update(taskId: string, by: Actor): Promise<BaseUpdate[]>;
  /** Rebases the tasks whose base has changed under them, as far as they are idle. */
  restackDue(): Promise<void>;
}

export type ChangesOptions = SideOptions &
  MergeOptions &
  UpdateOptions &
  FreshOptions & { workflow: Pick<Workflow, "say"> };

export function createChanges(options: ChangesOptions): ChangeReviews {
  const { db, bus, git, log, workflow } = options;
  const finder = createSideFinder(options);
  const fresh = createFreshener(options);
  const sidesOf = async (taskId: string, since: Since) => finder.sidesOf(await findTask(db, taskId), since);
  const updater = createUpdater(options, fresh);
  const merge = createMerger(options, finder, fresh, updater);
  const warner = createWarner(log, async (projectId) => (await findSettings(db, projectId)).checks);
  const withLock = createLocks();

  /** By project, so that two tasks do not race for one base branch, and none is rebased while it merges. */
  const inTurn = async <T>(taskId: string, work: () => Promise<T>) =>
    withLock((await findTask(db, taskId)).projectId, work);
  const restack = (taskId: string) =>
    inTurn(taskId, () => updater.restack(taskId)).catch((err: unknown) =>
      log.warn({ err, taskId }, "A rebase failed, and will be tried again"),
    );
  const commitOf = async (taskId: string, commit: string) =>
    findCommit(await sidesOf(taskId, "base"), commit, ({ repository }) => openObjects(git, repository.id));

  async function repositoryFinder(taskId: string): Promise<(name: string) => RepositoryRow> {
    const repositories = await repositoriesOfTask(db, await findTask(db, taskId));
    return (name) => {
      const repository = repositories.find((one) => one.name === name);
      if (!repository) throw notFound("repository", name);
      return repository;
    };
  }

  const objectsNamed = async (taskId: string, name: string) =>
    finder.objectsOf(taskId, (await repositoryFinder(taskId))(name));

  async function recordReview(taskId: string, repository: RepositoryRow, commit: string): Promise<void> {
    // The agent may amend it away. One that is not in the mirror is a snapshot, which is kept for this row.
    if (await git.resolve(repository, commit)) {
      await git.run(git.mirrorPath(repository.id), ["update-ref", `${taskRefs(taskId)}reviewed`, commit]);
    }
    await db
      .insert(codeReviews)
      .values({ taskId, repositoryId: repository.id, commit })
      .onConflictDoUpdate({ target: [codeReviews.taskId, codeReviews.repositoryId], set: { commit } });
  }

  async function warnings(taskId: string, commit?: string): Promise<Warning[]> {
    if (commit === undefined) return warner.ofWork(await sidesOf(taskId, "base"));
    const { sides, range } = await commitOf(taskId, commit);
    return warner.ofRange(sides, range);
  }

  return {
    finder,
    warner,
    warnings,
    askToMend: async (taskId) => askToMend(options.transact, taskId, await warnings(taskId)),
    checkouts: createCheckouts(options, finder, fresh, objectsNamed),
    conflicts: createConflictWatch(options, finder),

    async update(taskId, by) {
      const updates = await inTurn(taskId, () => updater.update(taskId, by));
      await options.checks.refresh(taskId);
      return updates;
    },

    async merge(taskId, request, by) {
      const merged = await inTurn(taskId, () => merge(taskId, request, by));
      return { ...merged, warnings: (await warnings(taskId)).filter(({ uncommitted }) => !uncommitted) };
    },

    async restackDue() {
      await Promise.all((await dueRestacks(db)).map(restack));
    },

    async list(taskId, since) {
      const all = await sidesOf(taskId, since);
      const [repositories, warnings] = await Promise.all([
        Promise.all(all.map((sides) => present(sides, sides, sides.committed))),
        warner.ofWork(all),
      ]);
      return { reviewed: all.some(({ reviewed }) => reviewed), repositories, warnings };
    },

    async commit(taskId, asked) {
      const { sides, commit, range } = await commitOf(taskId, asked);
      return { commit, changes: await present(sides, range, range.to), warnings: await warner.ofRange(sides, range) };
    },

    async commitDiff(taskId, asked) {
      const { sides, range } = await commitOf(taskId, asked);
      return Readable.from(wholeDiff([{ ...sides, ...range }]), { objectMode: false });
    },

    async patches(taskId, { repository, files, ...range }, signal) {
      const objects = await objectsNamed(taskId, repository);
      if ((await Promise.all([range.from, range.to].map(objects.has))).includes(false)) {
        throw conflict("changes_moved", "The task's work has changed since this list was loaded. Load it again.");
      }
      return readPatches(objects, range, files, signal);
    },

    async diff(taskId, since, isReview = true) {
      const task = await findTask(db, taskId);
      if ((await dueRestacks(db, taskId)).length > 0) await restack(taskId);
      const fetching = task.stage === "done" ? undefined : atMost(FETCH_WAIT_MS, git.refresh(task.projectId));
      await Promise.all([fresh.checkpoint(taskId), fetching]);
      const sides = await finder.sidesOf(task, since);
      if (isReview) await recordShown(options, task, sides);
      return Readable.from(wholeDiff(sides), { objectMode: false });
    },

    async comment(taskId, { seen, comments, key }, by) {
      const find = await repositoryFinder(taskId);
      const reviewed = Object.entries(seen).map(([name, commit]) => ({ repository: find(name), commit }));
      const placed = comments.map((one) => ({
        ...one,
        place: linePlace({ ...one, repository: find(one.repository).name }),
      }));
      await workflow.say(taskId, { ...commentMessage("the changes", placed), key }, by);
      for (const { repository, commit } of reviewed) await recordReview(taskId, repository, commit);
      bus.publish({ type: "changed", topic: "changes", id: taskId });
      return workflow.show(taskId);
    },
  };
}
