import { type Actor, type Author, type BaseUpdate, describeUpdate } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import { type Git, servedRef, workRef } from "../../services/git/context/git.ts";
import { type Replacement, recordReplacement } from "../../services/git/pushes/rows.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { record } from "../../work/audit/record.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { creditOf } from "../../work/people/credit.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { asPinned, repositoriesOfTask, type TaskRepository } from "../../work/tasks/repositories.ts";
import { isRestack, tasksAbove, wantRestack } from "../../work/tasks/stack.ts";
import { labelOf, workOf } from "../../work/tasks/stages.ts";
import { restacks, type TaskRow } from "../../work/tasks/tables.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { type CatchUp, prepareCatchUp } from "./catch-up.ts";
import { forkPointOf } from "./fork-point.ts";
import type { Freshener } from "./fresh.ts";
import { conflictIn, handBack, MAX_CONFLICT_PATHS } from "./hand-back.ts";
import { isIdle } from "./idle.ts";
import { wasRewritten } from "./landing.ts";
import { openObjects } from "./objects.ts";

export interface UpdateOptions {
  db: Db;
  bus: Bus;
  transact: Transact;
  git: Git;
  workflow: Pick<Workflow, "conflicted">;
  author(): Promise<Author>;
}

/** Brings working branches up to date with their bases, in the mirror. The caller holds the project's turn to merge. */
export interface Updater {
  update(taskId: string, by: Actor): Promise<BaseUpdate[]>;
  /** Rebases a task whose base has changed under it, and then those above it. False if its own has to wait. */
  restack(taskId: string): Promise<boolean>;
}

type Step = { repository: TaskRepository; head: string | null } & (
  | { result: CatchUp; pushed: string | null; base: string | null }
  | { result: { kind: "impossible"; why: string } }
);

export function createUpdater(options: UpdateOptions, fresh: Pick<Freshener, "save">): Updater {
  const { db, bus, transact, git, author } = options;
  const keyOf = (task: TaskRow, { id }: TaskRepository) => ({ taskId: task.id, repositoryId: id });

  async function plan(task: TaskRow, repository: TaskRepository, prefer: "merge" | "rebase"): Promise<Step> {
    const { name, baseBranch, continuedFrom } = repository;
    const branch = task.branch ?? "";
    const { own: pushed, theirs } = await git.headsOf({ ...keyOf(task, repository), name: branch });
    const head = (await git.resolve(repository, workRef(branch))) ?? (await git.resolve(repository, servedRef(branch)));
    const base = await git.resolve(repository, servedRef(baseBranch));
    const impossible = (why: string): Step => ({ repository, head, result: { kind: "impossible", why } });
    if (head === null) return { repository, head, pushed, base, result: { kind: "current" } };

    const objects = openObjects(git, repository.id);
    const fork = await forkPointOf(options, task.id, repository, head);
    if (base === null && fork === null) return { repository, head, pushed, base, result: { kind: "current" } };
    if (base === null) return impossible(`${name} no longer has a branch ${baseBranch}.`);
    if (theirs !== null && !(await objects.contains(head, theirs))) {
      return impossible(
        `Someone else has pushed to ${branch} of ${name}. Ask the agent to take their commits in first.`,
      );
    }
    const shared = continuedFrom !== null || theirs !== null;
    if (shared && prefer === "merge" && (await wasRewritten(objects, { head, fork, base }))) {
      return impossible(
        `${baseBranch} of ${name} was force-pushed, and ${branch} holds other people's commits, so it is not rebased. A merge of this task takes only its own changes.`,
      );
    }
    const credit = await creditOf(db, task, await author());
    const standing = { branch, baseBranch, title: task.title, head, fork, base, shared, ...credit };
    return { repository, head, pushed, base, result: await prepareCatchUp(objects, standing, prefer) };
  }

  /** Records the step, along with `also`. False if the task began to work, pushed or changed its base meanwhile. */
  async function take(task: TaskRow, step: Step, also: (locked: LockedTask) => Promise<void>, by?: Actor) {
    const { repository } = step;
    const replacement = replacementOf(step);
    async function write(locked: LockedTask): Promise<boolean> {
      const { baseBranch } = await asPinned(locked.tx, task.id, repository);
      if (baseBranch !== repository.baseBranch || !(await isIdle(locked.tx, task.id))) return false;
      if (replacement) {
        const key = { ...keyOf(task, repository), name: task.branch ?? "" };
        if (!(await recordReplacement(locked.tx, key, replacement))) return false;
        if (step.result.kind === "rebased") await restackAbove(locked.tx, task, repository);
        locked.changed();
      }
      await also(locked);
      return true;
    }
    const taken = await withTask(transact, task.id, write, by);
    if (taken && replacement) await git.publish(repository);
    return taken;
  }

  async function restackAbove(tx: Db, task: TaskRow, repository: TaskRepository): Promise<void> {
    for (const { id: taskId, repositoryId, stage } of await tasksAbove(tx, task)) {
      if (repositoryId === repository.id && stage !== "backlog") await wantRestack(tx, { taskId, repositoryId }, []);
    }
  }

  /** Hands the conflicts back, or else has an awake sandbox follow. */
  async function finish(task: TaskRow, steps: Step[], by?: Actor): Promise<void> {
    const conflicts = steps.flatMap(({ repository, result }) =>
      result.kind === "conflict" ? [conflictIn(repository, result)] : [],
    );
    if (conflicts.length > 0) await handBack(options, task.id, conflicts, by);
    else if (steps.some(replacementOf)) await fresh.save(task.id);
    bus.publish({ type: "changed", topic: "changes", id: task.id });
  }

  async function restackAll(below: TaskRow): Promise<void> {
    for (const { id } of await tasksAbove(db, below)) await restack(id);
  }

  async function restack(taskId: string): Promise<boolean> {
    const due = await db
      .select()
      .from(restacks)
      .where(and(eq(restacks.taskId, taskId), eq(restacks.due, true)));
    if (due.length === 0) return true;
    if (!(await isIdle(db, taskId))) return false;
    const task = await findTask(db, taskId);
    await Promise.all([fresh.save(taskId), git.refresh(task.projectId)]);
    const repositories = (await repositoriesOfTask(db, task)).filter(({ id }) =>
      due.some((row) => row.repositoryId === id),
    );
    // A mirror that could not be fetched may lack the merge that this is to stand on.
    if (repositories.some(({ problem }) => problem !== null)) return false;

    const steps: Step[] = [];
    for (const repository of repositories) steps.push(await plan(task, repository, "rebase"));
    const settle = ({ repository, head }: Step, tx: Db) =>
      tx
        .update(restacks)
        .set({ due: false, staleHead: head })
        .where(isRestack(keyOf(task, repository)));
    for (const step of steps.filter(({ result }) => result.kind !== "conflict")) {
      const taken = await take(task, step, async (locked) => {
        await settle(step, locked.tx);
        const { result } = step;
        if (result.kind === "impossible")
          await addNotice(locked, "warning", `This task was not rebased. ${result.why}`);
        else if (result.kind !== "current")
          await addNotice(locked, "info", `${describeUpdate(outcomeOf(step))} Review it again.`);
      });
      if (!taken) return false;
    }
    await finish(task, steps);
    // Only now, so that a kill loses no conflict.
    for (const step of steps.filter(({ result }) => result.kind === "conflict")) await settle(step, db);
    await restackAll(task);
    return true;
  }

  async function update(taskId: string, by: Actor): Promise<BaseUpdate[]> {
    const task = await findTask(db, taskId);
    if (task.trial || task.branch === null) throw conflict("no_repository", "This task has no branch to update.");
    if (!workOf(task.stage)) {
      throw conflict("wrong_stage", `The task is in the stage ${labelOf(task.stage)}, so its branch is not updated.`);
    }
    await restack(taskId);
    if (!(await isIdle(db, taskId))) throw stillWorking();
    await Promise.all([fresh.save(taskId), git.refresh(task.projectId)]);

    const steps: Step[] = [];
    for (const repository of await repositoriesOfTask(db, task)) {
      if (repository.removedAt !== null) continue;
      const { name, problem } = repository;
      if (problem !== null) throw conflict("not_updated", `${name} is not in step with upstream. ${problem}`);
      const step = await plan(task, repository, "merge");
      if (step.result.kind === "impossible") throw conflict("not_updated", step.result.why);
      steps.push(step);
    }
    for (const step of steps.filter(replacementOf)) {
      const text = describeUpdate(outcomeOf(step));
      async function tell(locked: LockedTask): Promise<void> {
        await addNotice(locked, "info", text);
        await record(locked.unit, "task.update_branch", text, { task: taskId });
      }
      if (!(await take(task, step, tell, by))) throw stillWorking();
    }
    await finish(task, steps, by);
    await restackAll(task);
    return steps.map(outcomeOf);
  }

  return { update, restack };
}

const stillWorking = () =>
  conflict("still_working", "The agent is still working. Wait for its turn to end, or interrupt it.");

function replacementOf(step: Step): Replacement | null {
  if (!("pushed" in step) || step.head === null || !("commit" in step.result)) return null;
  return { pushed: step.pushed, from: step.head, to: step.result.commit, empty: step.result.commit === step.base };
}

function outcomeOf({ repository: { name, baseBranch }, result }: Step): BaseUpdate {
  const paths = result.kind === "conflict" ? result.paths.slice(0, MAX_CONFLICT_PATHS) : [];
  return { repository: name, baseBranch, result: result.kind === "impossible" ? "current" : result.kind, paths };
}
