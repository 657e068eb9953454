import { type Actor, type Budget, describeBudget, type ProjectSettings } from "@deskhand/protocol";
import { eq, isNotNull } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Transact } from "../../../base/events/transact.ts";
import type { Job } from "../../../base/jobs/jobs.ts";
import type { Log } from "../../../base/log.ts";
import { type LockedTask, withTask } from "../../../work/aggregate/lock.ts";
import { want } from "../../../work/aggregate/sandbox.ts";
import { record } from "../../../work/audit/record.ts";
import { findProject, settingsOf } from "../../../work/projects/queries.ts";
import { workOf } from "../../../work/tasks/stages.ts";
import { addMessage, addNotice } from "../../../work/threads/entries.ts";
import { lastTurn } from "../../../work/turns/queries.ts";
import { askToInterrupt } from "../../../work/turns/store.ts";
import { limitsOf, whyExhausted } from "./limits.ts";
import { usageOf } from "./sums.ts";
import { budgets, spending } from "./tables.ts";

export interface Refusal {
  /** The turn is being interrupted, so the agent will soon withdraw its request. */
  ending: boolean;
}

export interface Budgets {
  /** Null when the task may ask its model. Otherwise its turn is paused, and a person is asked. */
  admit(taskId: string, settings: ProjectSettings): Promise<Refusal | null>;
  set(taskId: string, change: Partial<Budget>, by: Actor): Promise<void>;
  /** Lets paused tasks go on whenever a project's budget or a price leaves them room. */
  release: Job;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  log: Log;
}

const GO_ON = "The budget was raised. Carry on from where you were stopped.";
const UNPRICED = "The task's model has no price, so its budget in dollars cannot hold. Set one in Settings → Prices.";

/** A pause ends the turn, rather than holding its request: it may last days, and the sandbox can sleep meanwhile. */
export function createBudgets({ db, transact, log }: Dependencies): Budgets {
  async function look({ tx, id, projectId }: LockedTask) {
    const { budget, paused } = await limitsOf(tx, id, settingsOf(await findProject(tx, projectId)));
    return { budget, paused, why: whyExhausted(budget, await usageOf(tx, eq(spending.taskId, id))) };
  }

  async function save(task: LockedTask, change: Partial<typeof budgets.$inferInsert>): Promise<void> {
    const row = { ...change, taskId: task.id };
    await task.tx.insert(budgets).values(row).onConflictDoUpdate({ target: budgets.taskId, set: row });
    task.changed();
    task.unit.publish({ type: "changed", topic: "usage", id: task.projectId });
  }

  async function pause(task: LockedTask): Promise<Refusal | null> {
    const { paused, why } = await look(task);
    if (why === null) return null;
    const turn = await lastTurn(task.tx, task.id);
    if (turn?.state !== "open") return { ending: false };
    if (!paused) {
      await save(task, { pause: why });
      await addNotice(task, "warning", `${why} It is paused until the budget is raised.`);
    }
    if (!turn.interruptWanted) await askToInterrupt(task, turn);
    return { ending: true };
  }

  /** A task that a person stopped is woken only when its own budget is raised. */
  async function release(task: LockedTask, byName: boolean): Promise<void> {
    const { paused, why } = await look(task);
    if (!paused) return;
    await save(task, { pause: why });
    const { stage } = await task.read();
    if (why !== null || stage === "done") return;
    // As a redirect, it goes ahead of the messages that were queued behind the paused turn.
    await addMessage(task, { author: "deskhand", mode: "redirect", text: GO_ON });
    if (workOf(stage) && (byName || task.sandbox.wanted !== "stopped")) await want(task, "running");
  }

  async function releaseAll(): Promise<void> {
    const paused = await db.select({ id: budgets.taskId }).from(budgets).where(isNotNull(budgets.pause));
    for (const { id } of paused) {
      await withTask(transact, id, (task) => release(task, false)).catch((err) =>
        log.warn({ taskId: id, err }, "A paused task could not be looked at"),
      );
    }
  }

  return {
    async admit(taskId, settings) {
      const { budget } = await limitsOf(db, taskId, settings);
      if (budget.tokens === null && budget.cost === null) return null;
      const usage = await usageOf(db, eq(spending.taskId, taskId));
      if (budget.cost !== null && usage.unpriced > 0) {
        await withTask(transact, taskId, (task) => addNotice(task, "warning", UNPRICED, "unpriced"));
      }
      return whyExhausted(budget, usage) === null ? null : withTask(transact, taskId, pause);
    },

    async set(taskId, change, by) {
      async function set(task: LockedTask): Promise<void> {
        await save(task, change);
        await release(task, true);
        const text = `Set the task's budget to ${describeBudget((await look(task)).budget)}.`;
        await record(task.unit, "budget.set", text, { task: taskId });
      }
      await withTask(transact, taskId, set, by);
    },

    release: {
      name: "release-budgets",
      // The last server may have been killed between a change and the release.
      atStart: true,
      wakesOn: (change) => change.type === "changed" && (change.topic === "projects" || change.topic === "prices"),
      run: releaseAll,
    },
  };
}
