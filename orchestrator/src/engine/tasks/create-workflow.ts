import type { Task } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import { storable } from "../../base/db/text.ts";
import type { Unit } from "../../base/db/transact.ts";
import { conflict } from "../../base/errors.ts";
import { attachFiles } from "../../services/files/attach.ts";
import { advance, aim } from "../../work/board/board.ts";
import { findProject, settingsOf } from "../../work/projects/queries.ts";
import { lockTask, want } from "../../work/sandboxes/store.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";
import { setDependencies } from "../../work/tasks/dependencies.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { labelOf, type StageEvent, workOf } from "../../work/tasks/stages.ts";
import { changeTask, lockProject } from "../../work/tasks/store.ts";
import { type TaskRow, tasks } from "../../work/tasks/tables.ts";
import type { Conflict, Workflow } from "../../work/tasks/workflow.ts";
import { addMessage, addNotice } from "../../work/threads/entries.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { callOffRetry } from "../../work/turns/retry.ts";
import { changeTurn } from "../../work/turns/store.ts";
import { fillPrompt } from "../../work/turns/templates.ts";
import { type CreationDependencies, createTask, createTrial } from "./create.ts";
import type { Discard } from "./discard.ts";

interface Dependencies extends CreationDependencies {
  views: Pick<Workflow, "show">;
  discard: Discard;
}

export function createWorkflow(dependencies: Dependencies): Workflow {
  const { db, transact, views, discard } = dependencies;

  /** Changes one task under the project's lock, and then moves whatever can move. */
  async function change<T>(
    taskId: string,
    work: (unit: Unit, task: TaskRow, sandbox: SandboxRow) => Promise<T>,
  ): Promise<T> {
    const { projectId } = await findTask(db, taskId);
    return transact(async (unit) => {
      await lockProject(unit.tx, projectId);
      const sandbox = await lockTask(unit.tx, taskId);
      const result = await work(unit, await findTask(unit.tx, taskId), sandbox);
      await advance(unit, projectId);
      return result;
    });
  }

  async function act(
    taskId: string,
    work: (unit: Unit, task: TaskRow, sandbox: SandboxRow) => Promise<void>,
  ): Promise<Task> {
    await change(taskId, work);
    return views.show(taskId);
  }

  /** Aims the task, and wakes its sandbox if it is in a stage that has one. */
  async function rouse(unit: Unit, task: TaskRow, event: StageEvent): Promise<void> {
    await aim(unit, task, event);
    if (workOf(task.stage)) await want(unit, task.id, "running");
  }

  async function halt(unit: Unit, taskId: string, wanted: "sleeping" | "stopped"): Promise<void> {
    await want(unit, taskId, wanted);
    await callOffRetry(unit, taskId);
  }

  function refuseTrial(task: TaskRow): void {
    if (task.trial)
      throw conflict("trial", "This sandbox only tests the startup script. It has no agent and no stages.");
  }

  async function remove(taskId: string): Promise<void> {
    const sandbox = await change(taskId, async (unit, _task, locked) => {
      await unit.tx.delete(tasks).where(eq(tasks.id, taskId));
      unit.publish({ type: "task_deleted", taskId });
      return locked;
    });
    await discard(sandbox);
  }

  return {
    show: views.show,
    remove,
    create: async (projectId, input, origin) => views.show(await createTask(dependencies, projectId, input, origin)),

    async trial(projectId) {
      const trialOf = and(eq(tasks.projectId, projectId), eq(tasks.trial, true));
      for (const { id } of await db.select().from(tasks).where(trialOf)) await remove(id);
      const id = await transact(async (unit) => {
        await lockProject(unit.tx, projectId);
        const [other] = await unit.tx.select().from(tasks).where(trialOf);
        return other?.id ?? createTrial(unit, projectId);
      });
      return views.show(id);
    },

    update: (taskId, { title, skipPlan, waitsFor }) =>
      act(taskId, async (unit, task) => {
        await changeTask(unit, taskId, title === undefined ? {} : { title: storable(title) });
        if (skipPlan === undefined && waitsFor === undefined) return;
        if (task.stage !== "backlog") throw conflict("started", "The task has started, so only its title can change.");
        if (waitsFor) await setDependencies(unit.tx, task.projectId, taskId, waitsFor);
        if (skipPlan === undefined || task.planFolder === null) return;
        await changeTask(unit, taskId, { skipPlan });
        if (task.nextStage) await aim(unit, { ...task, skipPlan }, "start");
      }),

    start: (taskId) => act(taskId, (unit, task) => aim(unit, task, "start")),

    say: (taskId, message) =>
      change(taskId, async (unit, task) => {
        refuseTrial(task);
        const { entry, added } = await addMessage(unit, taskId, {
          ...message,
          author: "person",
          attach: () => attachFiles(unit, taskId, message.attachments),
        });
        if (added) await rouse(unit, task, "message");
        return entry;
      }),

    interrupt: (taskId) =>
      act(taskId, async (unit) => {
        const turn = await lastTurn(unit.tx, taskId);
        if (turn?.state === "open") await changeTurn(unit, turn, { interruptWanted: true });
        await callOffRetry(unit, taskId);
      }),

    sleep: (taskId) =>
      act(taskId, async (unit, _task, { wanted }) => {
        if (wanted === "stopped") throw conflict("no_sandbox", "The task has no sandbox to put to sleep.");
        await halt(unit, taskId, "sleeping");
      }),

    stop: (taskId) => act(taskId, (unit) => halt(unit, taskId, "stopped")),

    cancel: (taskId) =>
      act(taskId, async (unit, task) => {
        refuseTrial(task);
        await aim(unit, task, "cancel");
        await callOffRetry(unit, taskId);
      }),

    resume: (taskId) => act(taskId, (unit, task) => rouse(unit, task, "resume")),

    approve: (taskId, commit) =>
      act(taskId, async (unit, task) => {
        if (task.approvedCommit !== null && (task.nextStage === "implementing" || workOf(task.stage) !== "planning"))
          return;
        await aim(unit, task, "approve");
        await changeTask(unit, taskId, { approvedCommit: commit });
      }),

    async assertMergeable(taskId) {
      const { stage, trial, working, needs, settled } = await views.show(taskId);
      if (trial || workOf(stage) !== "implementing") {
        throw conflict("wrong_stage", `The task is in the stage ${labelOf(stage)}, so there is nothing to merge.`);
      }
      if (working || (!settled && stage === "implementing" && needs === null)) {
        throw conflict("still_working", "The agent is still working. Wait for its turn to end, or interrupt it.");
      }
    },

    merged: (taskId) =>
      act(taskId, async (unit, task) => {
        await aim(unit, task, "merged");
        await addNotice(unit, taskId, "info", "Merged into the base branch.", "merged");
      }),

    conflicted: (taskId, found) =>
      change(taskId, async (unit, task) => {
        const { prompts } = settingsOf(await findProject(unit.tx, task.projectId));
        const conflicts = found.map(describeConflict).join("\n");
        await addMessage(unit, taskId, {
          author: "deskhand",
          mode: "queue",
          text: fillPrompt("conflict", prompts, { conflicts }),
        });
        await rouse(unit, task, "message");
      }),
  };
}

export function describeConflict({ repository, baseBranch, paths, rebaseFrom }: Conflict): string {
  const line = `- ${repository}, against origin/${baseBranch}: ${paths.slice(0, 50).join(", ")}`;
  if (!rebaseFrom) return line;
  const rebase = `git rebase --onto origin/${baseBranch} ${rebaseFrom}`;
  return `${line}\n  That branch was force-pushed, and merging it would bring back what was removed. Here, run \`${rebase}\` instead.`;
}
