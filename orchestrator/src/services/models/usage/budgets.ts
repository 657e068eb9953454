import type { Budget, ProjectSettings } from "@deskhand/protocol";
import { and, eq, isNotNull } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Transact, Unit } from "../../../base/db/transact.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Log } from "../../../base/log.ts";
import { findProject, settingsOf } from "../../../work/projects/queries.ts";
import { lockTask, want } from "../../../work/sandboxes/store.ts";
import { findTask } from "../../../work/tasks/queries.ts";
import { workOf } from "../../../work/tasks/stages.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import { addMessage, addNotice } from "../../../work/threads/entries.ts";
import { lastTurn } from "../../../work/turns/queries.ts";
import { changeTurn } from "../../../work/turns/store.ts";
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
  set(taskId: string, change: Partial<Budget>): Promise<void>;
  /** Lets paused tasks go on whenever a project's budget or a price leaves them room. Returns how to stop. */
  watch(): Promise<() => void>;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  bus: Bus;
  log: Log;
}

const GO_ON = "The budget was raised. Carry on from where you were stopped.";
const UNPRICED = "The task's model has no price, so its budget in dollars cannot hold. Set one in Settings → Prices.";

/** A pause ends the turn, rather than holding its request: it may last days, and the sandbox can sleep meanwhile. */
export function createBudgets({ db, transact, bus, log }: Dependencies): Budgets {
  /** How the task stands, with its lock taken. */
  async function look(unit: Unit, taskId: string) {
    const sandbox = await lockTask(unit.tx, taskId);
    const task = await findTask(unit.tx, taskId);
    const { budget, paused } = await limitsOf(unit.tx, taskId, settingsOf(await findProject(unit.tx, task.projectId)));
    const why = whyExhausted(budget, await usageOf(unit.tx, eq(spending.taskId, taskId)));
    return { sandbox, task, paused, why };
  }

  async function save(
    unit: Unit,
    task: { id: string; projectId: string },
    change: Partial<typeof budgets.$inferInsert>,
  ) {
    const row = { ...change, taskId: task.id };
    await unit.tx.insert(budgets).values(row).onConflictDoUpdate({ target: budgets.taskId, set: row });
    unit.publish({ type: "task", taskId: task.id });
    unit.publish({ type: "changed", topic: "usage", id: task.projectId });
  }

  async function pause(unit: Unit, taskId: string): Promise<Refusal | null> {
    const { task, paused, why } = await look(unit, taskId);
    if (why === null) return null;
    const turn = await lastTurn(unit.tx, taskId);
    if (turn?.state !== "open") return { ending: false };
    if (!paused) {
      await save(unit, task, { pause: why });
      await addNotice(unit, taskId, "warning", `${why} It is paused until the budget is raised.`);
    }
    if (!turn.interruptWanted) await changeTurn(unit, turn, { interruptWanted: true });
    return { ending: true };
  }

  /** A task that a person stopped is woken only when its own budget is raised. */
  async function release(unit: Unit, taskId: string, byName: boolean): Promise<void> {
    const { sandbox, task, paused, why } = await look(unit, taskId);
    if (!paused) return;
    await save(unit, task, { pause: why });
    if (why !== null || task.stage === "done") return;
    // As a redirect, it goes ahead of the messages that were queued behind the paused turn.
    await addMessage(unit, taskId, { author: "deskhand", mode: "redirect", text: GO_ON });
    if (workOf(task.stage) && (byName || sandbox.wanted !== "stopped")) await want(unit, taskId, "running");
  }

  async function releaseAll(projectId: string | null): Promise<void> {
    const paused = await db
      .select({ id: tasks.id })
      .from(budgets)
      .innerJoin(tasks, eq(tasks.id, budgets.taskId))
      .where(and(isNotNull(budgets.pause), projectId === null ? undefined : eq(tasks.projectId, projectId)));
    for (const { id } of paused) {
      await transact((unit) => release(unit, id, false)).catch((err) =>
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
        await transact(async (unit) => {
          await lockTask(unit.tx, taskId);
          await addNotice(unit, taskId, "warning", UNPRICED, "unpriced");
        });
      }
      return whyExhausted(budget, usage) === null ? null : transact((unit) => pause(unit, taskId));
    },

    set: (taskId, change) =>
      transact(async (unit) => {
        await lockTask(unit.tx, taskId);
        await save(unit, await findTask(unit.tx, taskId), change);
        await release(unit, taskId, true);
      }),

    async watch() {
      // The last server may have been killed between a change and the release.
      await releaseAll(null);
      return bus.subscribe((change) => {
        if (change.type !== "changed" || (change.topic !== "projects" && change.topic !== "prices")) return;
        releaseAll(change.id).catch((err) => log.warn({ err }, "Paused tasks could not be listed"));
      });
    },
  };
}
