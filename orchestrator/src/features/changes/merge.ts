import {
  type Actor,
  type Author,
  type changeApi,
  describeBases,
  listOf,
  type MergedTask,
  type MergeMethod,
  normalizeText,
} from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type * as z from "zod";
import { conflict, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Log } from "../../base/log.ts";
import { type Work, workAmong } from "../../services/git/committed.ts";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import type { PushResult } from "../../services/git/upstream/failures.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { type Credit, creditOf } from "../../work/people/credit.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask, type TaskRepository } from "../../work/tasks/repositories.ts";
import { tasksAbove } from "../../work/tasks/stack.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { Reporter } from "../../work/threads/reporter.ts";
import { assertApproved, type StandingNeeds } from "../approvals/standing.ts";
import { deleteBranch } from "./delete-branch.ts";
import { listFiles } from "./diff.ts";
import { forkPointOf } from "./fork-point.ts";
import type { Freshener } from "./fresh.ts";
import { conflictIn, handBack, named } from "./hand-back.ts";
import { type Landing, prepareLanding } from "./landing.ts";
import { assertNoMarkers } from "./markers.ts";
import type { MergeGate } from "./merge-gate.ts";
import { findMerge, recordMerge } from "./merges.ts";
import { openObjects } from "./objects.ts";
import { assertAsReviewed, assertNotStacked } from "./shown.ts";
import type { SideFinder, Sides } from "./sides.ts";
import { merges } from "./tables.ts";
import type { Updater } from "./update.ts";

export type MergeRequest = z.output<typeof changeApi.merge.body>;

export interface MergeOptions extends StandingNeeds {
  bus: Bus;
  git: Git;
  log: Log;
  reporter: Pick<Reporter, "notice">;
  workflow: Pick<Workflow, "show" | "assertMergeable" | "conflicted" | "merged">;
  checks: MergeGate;
  author(): Promise<Author>;
}

type Prepared = Work & { fork: string | null; landing: Landing };

/** How often to start again when someone else pushes to the base branch first. */
const TRIES = 4;

/** The caller holds the project's turn to merge. */
export function createMerger(
  options: MergeOptions,
  { sidesOf }: SideFinder,
  fresh: Pick<Freshener, "save">,
  { restack }: Pick<Updater, "restack">,
): (taskId: string, request: MergeRequest, by: Actor) => Promise<MergedTask> {
  const { db, bus, git, log, reporter, workflow, author } = options;

  async function prepare(
    task: TaskRow,
    work: Work,
    { method, message }: MergeRequest,
    credit: Credit,
  ): Promise<Prepared> {
    const { repository, head } = work;
    const objects = openObjects(git, repository.id);
    const base = await git.resolve(repository, upstreamRef(repository.baseBranch));
    const fork = await forkPointOf(options, task.id, repository, head);
    if (base === null && fork !== null) {
      const where = `If it was renamed, give the project its new name. Otherwise push it again, or merge ${task.branch} with your own git.`;
      throw conflict("base_missing", `${repository.name} no longer has a branch ${repository.baseBranch}. ${where}`);
    }
    const earlier = await findMerge(db, task.id, repository.id);
    const landed =
      earlier && base !== null && (await objects.has(earlier.commit)) && (await objects.contains(base, earlier.commit));
    if (landed && earlier.head === head) return { ...work, fork, landing: { kind: "there" } };

    const candidate = {
      branch: task.branch ?? "",
      head,
      fork,
      base,
      title: task.title,
      method,
      message: message && normalizeText(message).trim(),
      ...credit,
    };
    return { ...work, fork: landed ? earlier.fork : fork, landing: await prepareLanding(objects, candidate) };
  }

  async function refuseConflicts(taskId: string, prepared: Prepared[], by: Actor): Promise<void> {
    const conflicts = prepared.flatMap(({ repository, landing }) =>
      landing.kind === "conflict" ? [conflictIn(repository, landing)] : [],
    );
    if (conflicts.length === 0) return;
    await handBack(options, taskId, conflicts, by);
    const where = listOf(conflicts.map((one) => `${one.baseBranch} of ${one.repository} (${named(one.paths)})`));
    const next = "The agent has been asked to resolve it. Review the result, then merge again.";
    throw conflict("merge_conflict", `The work conflicts with ${where}. ${next}`, { conflicts });
  }

  /** False when a base branch moved under it. */
  async function land(task: TaskRow, prepared: Prepared[], method: MergeMethod): Promise<boolean> {
    const landed: string[] = [];
    for (const { repository, head, fork, landing } of prepared) {
      if (landing.kind === "ready") {
        await recordMerge(db, { taskId: task.id, repositoryId: repository.id, head, fork, commit: landing.commit });
        const result = await git.pushUpstream(repository, landing.commit, repository.baseBranch);
        if (result.kind === "moved") return false;
        if (result.kind !== "ok") throw refusal(task, repository, result, landed);
        if (landing.rewritten && method === "merge") {
          const text = `${repository.baseBranch} of ${repository.name} was force-pushed during this task, or took the task below as a squash. The work was squashed onto it, so that the commits which it lacks do not come back.`;
          await reporter.notice(task.id, "info", text, `squashed:${landing.commit}`);
        }
      }
      landed.push(repository.name);
    }
    return true;
  }

  /** What follows a merge, and is done again for one that was cut off. */
  async function tidy(task: TaskRow, work: Work[], { deleteBranch: deleting }: MergeRequest): Promise<MergedTask> {
    const fates: string[] = [];
    for (const one of deleting ? work : []) {
      const text = await deleteBranch(options, task, one);
      await reporter.notice(task.id, "info", text, `merged-branch:${one.repository.id}`);
      fates.push(text);
    }
    const repositories =
      work.length > 0 ? work.map(({ repository }) => repository) : await repositoriesOfTask(db, task);
    return { ...(await workflow.show(task.id)), merged: { into: describeTargets(repositories), branches: fates } };
  }

  async function landedWork(task: TaskRow): Promise<Work[]> {
    const rows = await db.select().from(merges).where(eq(merges.taskId, task.id));
    return (await repositoriesOfTask(db, task)).flatMap((repository) =>
      rows.filter(({ repositoryId }) => repositoryId === repository.id).map(({ head }) => ({ repository, head })),
    );
  }

  return async (taskId, request, by) => {
    const { method } = request;
    const task = await findTask(db, taskId);
    if (task.stage === "done") return tidy(task, await landedWork(task), request);
    await workflow.assertMergeable(taskId);
    assertNotStacked(await workflow.show(taskId));
    if (!(await restack(taskId))) {
      throw conflict(
        "not_rebased",
        "The task has yet to be rebased, which waits for its agent or for upstream to answer.",
      );
    }
    await fresh.save(taskId);
    await git.refresh(task.projectId);

    const sides = await sidesOf(task, "base");
    const work = await workAmong(db, task, sides);
    const left = await leftBehind(sides);
    if (work.length === 0) throw nothingCommitted(left);
    await assertAsReviewed({ db, git }, task, sides, work, request);
    if (!request.despiteMarkers) await assertNoMarkers(sides);
    const credit = await creditOf(db, task, await author(), await assertApproved(options, task, work));
    const commits = Object.fromEntries(work.map(({ repository, head }) => [repository.name, head]));
    const recordOverride = await options.checks.admit(taskId, commits, request.despiteChecks ?? false, by);

    for (let tried = 1; ; tried++) {
      const prepared: Prepared[] = [];
      for (const one of work) prepared.push(await prepare(task, one, request, credit));
      // A message may have sent the task back to work during the fetch.
      if (tried === 1) await workflow.assertMergeable(taskId);
      await refuseConflicts(taskId, prepared, by);
      if (tried === 1) await recordOverride();
      if (await land(task, prepared, method)) break;
      if (tried === TRIES)
        throw conflict("base_busy", "The base branch keeps moving upstream. Merge again in a moment.");
    }

    if (left.length > 0) {
      const text = `Not merged, because it was not committed to the working branch: ${named(left)}. It stays in this task's last checkpoint, and in its Changes tab.`;
      await reporter.notice(taskId, "warning", text, "merge:left-behind");
    }
    const above = await tasksAbove(db, task);
    const deed = `Merged ${task.branch}${method === "squash" ? ", squashed" : ""}.`;
    await workflow.merged(taskId, by, { into: describeTargets(work.map(({ repository }) => repository)), deed });
    bus.publish({ type: "changed", topic: "changes", id: taskId });
    for (const { id } of above) {
      await restack(id).catch((err: unknown) =>
        log.warn({ err, taskId: id }, "A rebase failed, and will be tried again"),
      );
    }
    return tidy(task, work, request);
  };
}

const describeTargets = (repositories: TaskRepository[]) =>
  describeBases(repositories.map(({ name, baseBranch }) => ({ repository: name, baseBranch })));

async function leftBehind(all: Sides[]): Promise<string[]> {
  const lists = all.map(async ({ repository, objects, committed, to }) => {
    const files = await listFiles(objects, { from: committed, to }, committed);
    return files.map(({ path }) => (all.length > 1 ? `${repository.name}/${path}` : path));
  });
  return (await Promise.all(lists)).flat();
}

function nothingCommitted(left: string[]): UserError {
  const remedy =
    left.length > 0
      ? `Ask the agent to commit its work (${named(left)}).`
      : "Give the agent more to do, or cancel the task.";
  return conflict(
    "nothing_committed",
    `Nothing is committed on this task's branch, so there is nothing to merge. ${remedy}`,
  );
}

function refusal(
  task: TaskRow,
  repository: RepositoryRow,
  result: Exclude<PushResult, { kind: "ok" }>,
  landed: string[],
): UserError {
  const sentences = [`Could not merge into ${repository.baseBranch} of ${repository.name}.`, result.reason];
  if (result.kind === "refused") {
    sentences.push(`If the branch is protected, open a pull request from ${task.branch}, or let Deskhand push to it.`);
  }
  if (landed.length > 0) sentences.push(`Already merged: ${landed.join(", ")}. Merging again does only the rest.`);
  return new UserError(`merge_${result.kind}`, sentences.join(" "), {
    status: result.kind === "unreachable" ? 502 : 409,
  });
}
