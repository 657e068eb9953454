import type { Actor, Entry, Task } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import pLimit from "p-limit";
import { conflict } from "../../base/errors.ts";
import { attachFiles } from "../../services/files/attach.ts";
import { type LockedBoard, type LockedTask, type StagedTask, withTask } from "../../work/aggregate/lock.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import {
  choosePlanning,
  deleteAllTasks,
  deleteTask,
  recordApproval,
  rename,
  stopWaitingForDeleted,
} from "../../work/aggregate/task.ts";
import { record } from "../../work/audit/record.ts";
import { aim, rouse, withBoard, withStages } from "../../work/board/board.ts";
import { handDown } from "../../work/board/stack.ts";
import type { Conflict, Workflow } from "../../work/board/workflow.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { setDependencies } from "../../work/tasks/dependencies.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { labelOf, staysOnMessage, workOf } from "../../work/tasks/stages.ts";
import { noteSteering } from "../../work/tasks/steering.ts";
import { type TaskRow, tasks } from "../../work/tasks/tables.ts";
import { addMessage, addNotice } from "../../work/threads/entries.ts";
import { openTurn } from "../../work/turns/queries.ts";
import { callOffRetry } from "../../work/turns/retry.ts";
import { askToInterrupt } from "../../work/turns/store.ts";
import { fillPrompt } from "../../work/turns/templates.ts";
import { type CreationDependencies, createTask, createTrial } from "./create.ts";
import type { Discard } from "./discard.ts";
import { rewritePrompt } from "./rewrite-prompt.ts";

interface Dependencies extends CreationDependencies {
  views: Pick<Workflow, "show">;
  discard: Discard;
}

const DISCARDS_AT_ONCE = 8;

export function createWorkflow(dependencies: Dependencies): Workflow {
  const { db, transact, views, discard } = dependencies;

  async function change<T>(taskId: string, by: Actor | undefined, work: (task: StagedTask) => Promise<T>): Promise<T> {
    return withStages(transact, await findTask(db, taskId), work, by);
  }

  /** An action that can move the task, or others, between stages. */
  async function move(taskId: string, by: Actor | undefined, work: (task: StagedTask) => Promise<void>): Promise<Task> {
    await change(taskId, by, work);
    return views.show(taskId);
  }

  /** An action that cannot. */
  async function act(taskId: string, by: Actor | undefined, work: (task: LockedTask) => Promise<void>): Promise<Task> {
    await withTask(transact, taskId, work, by);
    return views.show(taskId);
  }

  async function halt(task: LockedTask, wanted: "sleeping" | "stopped"): Promise<void> {
    await want(task, wanted);
    await callOffRetry(task);
  }

  function refuseTrial({ trial, reviewOf }: TaskRow): void {
    if (reviewOf) throw conflict("trial", "This is a reviewer. To end it, cancel its task's second opinion.");
    if (trial) throw conflict("trial", "This sandbox only tests the startup script. It has no agent and no stages.");
  }

  const remove: Workflow["remove"] = async (taskId, by, deed, onlyIf) => {
    const sandbox = await change(taskId, by, async (task) => {
      if (onlyIf && !(await onlyIf(task))) return null;
      if (deed) await record(task.unit, "task.delete", deed, { task: taskId });
      await handDown(task, "deleted");
      await deleteTask(task);
      return task.sandbox;
    });
    if (sandbox) await discard(sandbox);
  };

  return {
    show: views.show,
    remove,
    create: async (projectId, input, origin) => views.show(await createTask(dependencies, projectId, input, origin)),

    async removeAll(projectId, by) {
      const deleted = await withBoard(transact, projectId, deleteAllTasks, by);
      // A fork has a checkpoint before it starts. Any other task that never started has nothing outside the database.
      const used = deleted.filter(({ task, sandbox }) => sandbox.attempt > 0 || task.forkOf !== null);
      const limit = pLimit(DISCARDS_AT_ONCE);
      await Promise.all(used.map(({ sandbox }) => limit(discard, sandbox)));
    },

    async trial(projectId, by) {
      const trialOf = and(eq(tasks.projectId, projectId), eq(tasks.trial, true), eq(tasks.number, 0));
      for (const { id } of await db.select().from(tasks).where(trialOf)) await remove(id, by);
      async function add(board: LockedBoard): Promise<string> {
        const [other] = await board.unit.tx.select().from(tasks).where(trialOf);
        return other?.id ?? createTrial(board);
      }
      return views.show(await withBoard(transact, projectId, add, by));
    },

    update: (taskId, { title, prompt, skipPlan, waitsFor }, by) =>
      move(taskId, by, async (task) => {
        const row = await task.read();
        if (row.stage !== "backlog" && (prompt ?? skipPlan ?? waitsFor) !== undefined) {
          throw conflict("started", "The task has started, so only its title can change.");
        }
        if (prompt !== undefined) await rewritePrompt(task, prompt);
        if (title !== undefined) await rename(task, title);
        if (waitsFor) await setDependencies(task.tx, task.projectId, taskId, waitsFor);
        if (skipPlan === undefined || row.planFolder === null) return;
        await choosePlanning(task, skipPlan);
        if (row.nextStage) await aim(task, "start");
      }),

    start: (taskId, by) =>
      move(taskId, by, async (task) => {
        const { stage } = await task.read();
        await aim(task, "start");
        if (stage === "backlog") await noteSteering(task.unit, taskId);
        if ((await task.read()).waitsForDeleted.length > 0) await stopWaitingForDeleted(task);
      }),

    async say(taskId, message, by) {
      async function add(task: LockedTask, wake: () => Promise<unknown>): Promise<Entry> {
        const attach = () => attachFiles(task.unit, taskId, message.attachments);
        const { entry, added } = await addMessage(task, { ...message, author: "person", attach });
        if (added) await wake();
        return entry;
      }
      // Most messages move nothing, and so wait for no other task of the project.
      async function inPlace(task: LockedTask): Promise<Entry | undefined> {
        const row = await task.read();
        refuseTrial(row);
        // Attachments need the files' lock, whose holder may be waiting for this task to move it.
        const alone = staysOnMessage(row) && !message.attachments?.length;
        return alone ? add(task, async () => workOf(row.stage) && want(task, "running")) : undefined;
      }
      const entry = await withTask(transact, taskId, inPlace, by);
      return entry ?? change(taskId, by, (task) => add(task, () => rouse(task, "message")));
    },

    interrupt: (taskId, by) =>
      act(taskId, by, async (task) => {
        const turn = await openTurn(task.tx, taskId);
        if (turn) await askToInterrupt(task, turn);
        await callOffRetry(task);
      }),

    sleep: (taskId, by) =>
      act(taskId, by, async (task) => {
        if (task.sandbox.wanted === "stopped") throw conflict("no_sandbox", "The task has no sandbox to put to sleep.");
        await halt(task, "sleeping");
      }),

    stop: (taskId, by) => act(taskId, by, (task) => halt(task, "stopped")),

    cancel: (taskId, by) =>
      move(taskId, by, async (task) => {
        refuseTrial(await task.read());
        await aim(task, "cancel");
        await callOffRetry(task);
      }),

    resume: (taskId, by) =>
      move(taskId, by, async (task) => {
        const { id, wanted, unsaved } = task.sandbox;
        const isKept = id !== null && (unsaved !== null || wanted !== "stopped");
        await (isKept && (await task.read()).stage === "done" ? want(task, "running") : rouse(task, "resume"));
      }),

    approve: (taskId, commit, by) =>
      move(taskId, by, async (task) => {
        const { approvedCommit, nextStage, stage } = await task.read();
        if (approvedCommit !== null && (nextStage === "implementing" || workOf(stage) !== "planning")) return;
        await aim(task, "approve");
        await recordApproval(task, commit);
        await record(task.unit, "plan.approve", `Approved the plan at ${commit.slice(0, 12)}.`, { task: taskId });
      }),

    async assertMergeable(taskId) {
      const { stage, trial, working, needs, settled, rewind } = await views.show(taskId);
      if (trial || workOf(stage) !== "implementing") {
        throw conflict(
          "wrong_stage",
          `The task is in the stage ${labelOf(stage)}, so it has no work to merge or to offer in a pull request.`,
        );
      }
      if (rewind?.state === "working") throw conflict("rewinding", "The task is being rewound. Wait for that to end.");
      if (working || (!settled && stage === "implementing" && needs === null)) {
        throw conflict("still_working", "The agent is still working. Wait for its turn to end, or interrupt it.");
      }
    },

    merged: (taskId, by, landed) =>
      move(taskId, by, async (task) => {
        await aim(task, "merged");
        await addNotice(task, "info", landed ? `Merged into ${landed.into}.` : "Merged on the forge.", "merged");
        if (landed) await record(task.unit, "task.merge", landed.deed, { task: taskId });
      }),

    conflicted: (taskId, found, by) =>
      change(taskId, by, async (task) => {
        const { prompts } = await findSettings(task.tx, task.projectId);
        const text = fillPrompt("conflict", prompts, { conflicts: found.map(describeConflict).join("\n") });
        await addMessage(task, { author: "deskhand", mode: "queue", text });
        await rouse(task, "message");
      }),
  };
}

export function describeConflict({ repository, baseBranch, paths, rebaseFrom }: Conflict): string {
  const line = `- ${repository}, against origin/${baseBranch}: ${paths.slice(0, 50).join(", ")}`;
  if (!rebaseFrom) return line;
  const rebase = `git rebase --onto origin/${baseBranch} ${rebaseFrom}`;
  return `${line}\n  Merging here could bring back commits that were removed or squashed. Run \`${rebase}\` instead.`;
}
