import { Readable } from "node:stream";
import type { Actor, Changes, changeApi, LineComment, Task } from "@deskhand/protocol";
import type * as z from "zod";
import { conflict, notFound } from "../../base/errors.ts";
import { atMost } from "../../base/patience.ts";
import { taskRefs } from "../../services/checkpoints/pins.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { code, commentMessage } from "../plans/comments.ts";
import { type Checkouts, createCheckouts } from "./checkout.ts";
import { listFiles, type Patch, readPatches, streamDiff } from "./diff.ts";
import { createFreshener, type FreshOptions } from "./fresh.ts";
import { createMerger, type MergeOptions, type MergeRequest } from "./merge.ts";
import { recordShown } from "./shown.ts";
import { createSideFinder, type SideOptions, type Sides, type Since } from "./sides.ts";
import { codeReviews } from "./tables.ts";

type PatchRequest = z.output<typeof changeApi.patches.body>;

/** Past this the diff is of what the mirror has, and a merge refuses whatever the fetch then brings. */
const FETCH_WAIT_MS = 5000;

/** A task's changes to its repositories. All of it works from the mirrors and the last checkpoint, with no sandbox. */
export interface ChangeReviews {
  checkouts: Checkouts;
  list(taskId: string, since: Since): Promise<Changes>;
  patches(taskId: string, request: PatchRequest, signal?: AbortSignal): Promise<Patch[]>;
  /** With several repositories, each path starts with its repository's name. */
  diff(taskId: string, since: Since): Promise<Readable>;
  comment(taskId: string, batch: { seen: Record<string, string>; comments: LineComment[] }, by: Actor): Promise<Task>;
  /** Safe to repeat: what has landed is not merged again. */
  merge(taskId: string, request: MergeRequest, by: Actor): Promise<Task>;
}

export type ChangesOptions = SideOptions & MergeOptions & FreshOptions & { workflow: Pick<Workflow, "say"> };

export function createChanges(options: ChangesOptions): ChangeReviews {
  const { db, bus, git, workflow } = options;
  const finder = createSideFinder(options);
  const fresh = createFreshener(options);
  const sidesOf = async (taskId: string, since: Since) => finder.sidesOf(await findTask(db, taskId), since);

  async function repositoryFinder(taskId: string): Promise<(name: string) => RepositoryRow> {
    const repositories = await repositoriesOfTask(db, await findTask(db, taskId));
    return (name) => {
      const repository = repositories.find((one) => one.name === name);
      if (!repository) throw notFound("repository", name);
      return repository;
    };
  }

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

  return {
    checkouts: createCheckouts(options, finder, fresh),
    merge: createMerger(options, finder, fresh),

    async list(taskId, since) {
      const all = await sidesOf(taskId, since);
      const repositories = all.map(async ({ repository, objects, head, from, to, committed }) => ({
        repository: repository.name,
        baseBranch: repository.baseBranch,
        head,
        from,
        to,
        files: await listFiles(objects, { from, to }, committed),
        uncommitted: committed === to ? 0 : (await listFiles(objects, { from: committed, to }, committed)).length,
      }));
      return { reviewed: all.some(({ reviewed }) => reviewed), repositories: await Promise.all(repositories) };
    },

    async patches(taskId, { repository, files, ...range }, signal) {
      const objects = await finder.objectsOf(taskId, (await repositoryFinder(taskId))(repository));
      if ((await Promise.all([range.from, range.to].map(objects.has))).includes(false)) {
        throw conflict("changes_moved", "The task's work has changed since this list was loaded. Load it again.");
      }
      return readPatches(objects, range, files, signal);
    },

    async diff(taskId, since) {
      const task = await findTask(db, taskId);
      const fetching = task.stage === "done" ? undefined : atMost(FETCH_WAIT_MS, git.refresh(task.projectId));
      await Promise.all([fresh.checkpoint(taskId), fetching]);
      const sides = await finder.sidesOf(task, since);
      await recordShown(options, task, sides);
      return Readable.from(wholeDiff(sides), { objectMode: false });
    },

    async comment(taskId, { seen, comments }, by) {
      const find = await repositoryFinder(taskId);
      const reviewed = Object.entries(seen).map(([name, commit]) => ({ repository: find(name), commit }));
      const placed = comments.map(({ repository, path, side, line, quote, text }) => ({
        place: `${code(path)} in ${find(repository).name}, line ${line}${side === "old" ? " before the change" : ""}`,
        quote,
        text,
      }));
      await workflow.say(taskId, commentMessage("the changes", placed), by);
      for (const { repository, commit } of reviewed) await recordReview(taskId, repository, commit);
      bus.publish({ type: "changed", topic: "changes", id: taskId });
      return workflow.show(taskId);
    },
  };
}

async function* wholeDiff(all: Sides[]): AsyncGenerator<Buffer> {
  for (const sides of all) {
    if (sides.from === sides.to) continue;
    const { stdout, done } = streamDiff(sides.objects, sides, all.length > 1 ? `${sides.repository.name}/` : "");
    yield* stdout;
    await done;
  }
}
