import {
  type Actor,
  type Author,
  type changeApi,
  describeBases,
  type MergeMethod,
  type Task,
} from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type * as z from "zod";
import type { Db } from "../../base/db/db.ts";
import { conflict, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import { createLocks } from "../../base/locks.ts";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import { branches } from "../../services/git/core/tables.ts";
import type { PushResult } from "../../services/git/upstream/failures.ts";
import type { Conflict, Workflow } from "../../work/board/workflow.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { Reporter } from "../../work/threads/reporter.ts";
import { listFiles } from "./diff.ts";
import type { Freshener } from "./fresh.ts";
import { type Landing, prepareLanding } from "./landing.ts";
import { openObjects } from "./objects.ts";
import { assertShown } from "./shown.ts";
import type { SideFinder, Sides } from "./sides.ts";
import { merges } from "./tables.ts";

export type MergeRequest = z.output<typeof changeApi.merge.body>;

export interface MergeOptions {
  db: Db;
  bus: Bus;
  git: Git;
  reporter: Pick<Reporter, "notice">;
  workflow: Pick<Workflow, "show" | "assertMergeable" | "conflicted" | "merged">;
  author(): Promise<Author>;
}

interface Work {
  repository: RepositoryRow;
  head: string;
}

type Prepared = Work & { fork: string | null; landing: Landing };

/** How often to start again when someone else pushes to the base branch first. */
const TRIES = 4;
const MAX_NAMED_FILES = 10;
const MAX_CONFLICT_PATHS = 200;

export function createMerger(
  { db, bus, git, reporter, workflow, author }: MergeOptions,
  { sidesOf }: SideFinder,
  fresh: Pick<Freshener, "save">,
): (taskId: string, request: MergeRequest, by: Actor) => Promise<Task> {
  const withLock = createLocks();

  async function committedWork(task: TaskRow, sides: Sides[]): Promise<Work[]> {
    const rows = await db.select().from(branches).where(eq(branches.taskId, task.id));
    const startOf = ({ id }: RepositoryRow) =>
      rows.find((row) => row.repositoryId === id && row.name === task.branch)?.start;
    return sides.flatMap(({ repository, head }) =>
      head && head !== startOf(repository) ? [{ repository, head }] : [],
    );
  }

  async function prepare(task: TaskRow, work: Work, method: MergeMethod): Promise<Prepared> {
    const { repository, head } = work;
    const objects = openObjects(git, repository.id);
    const base = await git.resolve(repository, upstreamRef(repository.baseBranch));
    const fork = await git.forkPoint(repository, head);
    if (base === null && fork !== null) {
      const where = `If it was renamed, give the project its new name. Otherwise push it again, or merge ${task.branch} with your own git.`;
      throw conflict("base_missing", `${repository.name} no longer has a branch ${repository.baseBranch}. ${where}`);
    }
    const [earlier] = await db
      .select()
      .from(merges)
      .where(and(eq(merges.taskId, task.id), eq(merges.repositoryId, repository.id)));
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
      author: await author(),
    };
    return { ...work, fork: landed ? earlier.fork : fork, landing: await prepareLanding(objects, candidate) };
  }

  async function handBack(taskId: string, prepared: Prepared[], by: Actor): Promise<void> {
    const conflicts = prepared.flatMap(({ repository: { name, baseBranch }, landing }): Conflict[] => {
      if (landing.kind !== "conflict") return [];
      const { paths, rebaseFrom } = landing;
      return [
        { repository: name, baseBranch, paths: paths.slice(0, MAX_CONFLICT_PATHS), ...(rebaseFrom && { rebaseFrom }) },
      ];
    });
    if (conflicts.length === 0) return;
    await workflow.conflicted(taskId, conflicts, by);
    const where = conflicts.map((one) => `${one.baseBranch} of ${one.repository} (${named(one.paths)})`).join(" and ");
    const next = "The agent has been asked to resolve it. Review the result, then merge again.";
    throw conflict("merge_conflict", `The work conflicts with ${where}. ${next}`, { conflicts });
  }

  /** False when a base branch moved under it. */
  async function land(task: TaskRow, prepared: Prepared[], method: MergeMethod): Promise<boolean> {
    const landed: string[] = [];
    for (const { repository, head, fork, landing } of prepared) {
      if (landing.kind === "ready") {
        const row = { head, fork, commit: landing.commit };
        await db
          .insert(merges)
          .values({ taskId: task.id, repositoryId: repository.id, ...row })
          .onConflictDoUpdate({ target: [merges.taskId, merges.repositoryId], set: row });
        const result = await git.pushUpstream(repository, landing.commit, repository.baseBranch);
        if (result.kind === "moved") return false;
        if (result.kind !== "ok") throw refusal(task, repository, result, landed);
        if (landing.rewritten && method === "merge") {
          const text = `${repository.baseBranch} of ${repository.name} was force-pushed during this task. The work was squashed onto it, so that the removed commits do not come back.`;
          await reporter.notice(task.id, "info", text, `squashed:${landing.commit}`);
        }
      }
      landed.push(repository.name);
    }
    return true;
  }

  async function merge(taskId: string, { method, heads }: MergeRequest, by: Actor): Promise<Task> {
    const task = await findTask(db, taskId);
    if (task.stage === "done") return workflow.show(taskId);
    await workflow.assertMergeable(taskId);
    await fresh.save(taskId);
    await git.refresh(task.projectId);

    const sides = await sidesOf(task, "base");
    const work = await committedWork(task, sides);
    const left = await leftBehind(sides);
    if (work.length === 0) throw nothingCommitted(left);
    if (heads) assertReviewed(work, heads);
    else await assertShown({ db, git }, task, sides);

    for (let tried = 1; ; tried++) {
      const prepared: Prepared[] = [];
      for (const one of work) prepared.push(await prepare(task, one, method));
      await handBack(taskId, prepared, by);
      // A message may have sent the task back to work during the fetch.
      if (tried === 1) await workflow.assertMergeable(taskId);
      if (await land(task, prepared, method)) break;
      if (tried === TRIES)
        throw conflict("base_busy", "The base branch keeps moving upstream. Merge again in a moment.");
    }

    if (left.length > 0) {
      const text = `Not merged, because it was not committed to the working branch: ${named(left)}. It stays in this task's last checkpoint, and in its Changes tab.`;
      await reporter.notice(taskId, "warning", text, "merge:left-behind");
    }
    const into = describeBases(work.map(({ repository: { name, baseBranch } }) => ({ repository: name, baseBranch })));
    const deed = `Merged ${task.branch}${method === "squash" ? ", squashed" : ""}.`;
    const merged = await workflow.merged(taskId, by, { into, deed });
    bus.publish({ type: "changed", topic: "changes", id: taskId });
    return merged;
  }

  // By project, so that two tasks do not race for the same base branch.
  return async (taskId, request, by) =>
    withLock((await findTask(db, taskId)).projectId, () => merge(taskId, request, by));
}

function assertReviewed(work: Work[], heads: Record<string, string>): void {
  const moved = work.filter(({ repository, head }) => heads[repository.name] !== head);
  if (moved.length === 0) return;
  const names = moved.map(({ repository }) => repository.name).join(" and ");
  throw conflict(
    "head_moved",
    `The branch of ${names} has changed since you reviewed it. Review it again, then merge.`,
  );
}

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

function named(paths: string[]): string {
  const more = paths.length - MAX_NAMED_FILES;
  return paths.slice(0, MAX_NAMED_FILES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
