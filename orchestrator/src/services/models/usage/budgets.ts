import { type Actor, type Budget, describeBudget, OPINIONS_TURN, type ProjectSettings } from "@deskhand/protocol";
import { and, eq, isNotNull } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Change } from "../../../base/events/bus.ts";
import type { Transact } from "../../../base/events/transact.ts";
import type { Job } from "../../../base/jobs/jobs.ts";
import type { Log } from "../../../base/log.ts";
import { type LockedTask, withTask } from "../../../work/aggregate/lock.ts";
import { want } from "../../../work/aggregate/sandbox.ts";
import { record } from "../../../work/audit/record.ts";
import { findProject, settingsOf } from "../../../work/projects/queries.ts";
import { workOf } from "../../../work/tasks/stages.ts";
import { addMessage, addNotice, openEntries } from "../../../work/threads/entries.ts";
import { payerOf } from "../../../work/turns/payer.ts";
import { lastTurn } from "../../../work/turns/queries.ts";
import { askToInterrupt } from "../../../work/turns/store.ts";
import { limitsOf, whyExhausted } from "./limits.ts";
import { setMonthlyBudget, whyOverMonth } from "./monthly.ts";
import { type Account, usageOf } from "./sums.ts";
import { budgets, spending } from "./tables.ts";

export interface Refusal {
  /** The turn is being interrupted, so the agent will soon withdraw its request. */
  ending: boolean;
  /** For the agent. */
  text: string;
}

export interface Budgets {
  /** Null when the task may ask its model. Otherwise its turn is paused, and a person is asked. */
  admit(payer: Pick<Account, "taskId" | "turn" | "personId">, settings: ProjectSettings): Promise<Refusal | null>;
  set(taskId: string, change: Partial<Budget>, by: Actor): Promise<void>;
  /** Returns the person's id. */
  setMonthly(person: string, change: Partial<Budget>, by: Actor): Promise<string>;
  /** Lets paused tasks go on whenever a budget, a price, a new month or another payer leaves them room. */
  release: Job;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  log: Log;
}

const GO_ON = "The budget has room again. Carry on from where you were stopped.";
const OVER_BUDGET = "The task has used its budget. A person must raise it before the work goes on.";
const UNTIL_NEXT_MONTH =
  "The task goes on next month, when an administrator raises that budget, or when someone else sends it a message.";
const NEW_MONTH_CHECK_MS = 5 * 60_000;
const UNPRICED = "The task's model has no price, so its budget in dollars cannot hold. Set one in Settings → Prices.";

/** True for every paused task, or else the one that may have room. */
function mayMakeRoom(change: Change): boolean | string {
  if (change.type === "changed") return ["projects", "prices", "people"].includes(change.topic);
  // Someone else's message may come after the pause, or while the paused turn is ending.
  if (change.type === "turn.ended") return change.outcome === "interrupted" && change.taskId;
  return change.type === "message.added" && change.taskId;
}

/** A pause ends the turn, rather than holding its request: it may last days, and the sandbox can sleep meanwhile. */
export function createBudgets({ db, transact, log }: Dependencies): Budgets {
  async function look({ tx, id, projectId }: LockedTask, personId: string | null = null) {
    const { budget, paused } = await limitsOf(tx, id, settingsOf(await findProject(tx, projectId)));
    const own = whyExhausted(budget, await usageOf(tx, eq(spending.taskId, id)));
    const monthly = await whyOverMonth(tx, personId);
    return { budget, paused, own, why: own ?? (monthly && `${monthly} ${UNTIL_NEXT_MONTH}`) };
  }

  async function save(task: LockedTask, change: Partial<typeof budgets.$inferInsert>): Promise<void> {
    const row = { ...change, taskId: task.id };
    await task.tx.insert(budgets).values(row).onConflictDoUpdate({ target: budgets.taskId, set: row });
    task.changed();
    task.unit.publish({ type: "changed", topic: "usage", id: task.projectId });
  }

  async function pause(task: LockedTask, personId: string | null): Promise<Refusal | null> {
    const { paused, own, why } = await look(task, personId);
    if (why === null) return null;
    const text = own ? OVER_BUDGET : why;
    const turn = await lastTurn(task.tx, task.id);
    if (turn?.state !== "open") return { ending: false, text };
    if (!paused) {
      await save(task, { pause: why });
      await addNotice(task, "warning", own ? `${own} It is paused until the budget is raised.` : why);
    }
    if (!turn.interruptWanted) await askToInterrupt(task, turn);
    return { ending: true, text };
  }

  /** A task that a person stopped is woken only when its own budget is raised. */
  async function release(task: LockedTask, byName: boolean): Promise<void> {
    const { stage, createdBy } = await task.read();
    const redirects = (await openEntries(task.tx, task.id)).filter(
      ({ detail }) => detail.kind === "message" && detail.mode === "redirect",
    );
    const { paused, why } = await look(task, payerOf(redirects, await lastTurn(task.tx, task.id), { createdBy }));
    if (!paused) return;
    await save(task, { pause: why });
    if (why !== null || stage === "done") return;
    // As a redirect, it goes ahead of the messages that were queued behind the paused turn.
    await addMessage(task, { author: "deskhand", mode: "redirect", text: GO_ON });
    if (workOf(stage) && (byName || task.sandbox.wanted !== "stopped")) await want(task, "running");
  }

  async function releaseAll(only: string): Promise<void> {
    const paused = await db
      .select({ id: budgets.taskId })
      .from(budgets)
      .where(and(isNotNull(budgets.pause), only ? eq(budgets.taskId, only) : undefined));
    for (const { id } of paused) {
      await withTask(transact, id, (task) => release(task, false)).catch((err) =>
        log.warn({ taskId: id, err }, "A paused task could not be looked at"),
      );
    }
  }

  return {
    async admit({ taskId, turn, personId = null }, settings) {
      const [{ budget }, monthly] = await Promise.all([limitsOf(db, taskId, settings), whyOverMonth(db, personId)]);
      const refuse = () => withTask(transact, taskId, (task) => pause(task, personId));
      // Whoever asked for a second opinion may not be the one who pays for the task, which then goes on.
      if (monthly) return turn === OPINIONS_TURN ? { ending: false, text: monthly } : refuse();
      if (budget.tokens === null && budget.cost === null) return null;
      const usage = await usageOf(db, eq(spending.taskId, taskId));
      if (budget.cost !== null && usage.unpriced > 0) {
        await withTask(transact, taskId, (task) => addNotice(task, "warning", UNPRICED, "unpriced"));
      }
      return whyExhausted(budget, usage) === null ? null : refuse();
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

    setMonthly: (...change) => setMonthlyBudget(transact, ...change),

    release: {
      name: "release-budgets",
      // The last server may have been killed between a change and the release.
      atStart: true,
      everyMs: NEW_MONTH_CHECK_MS,
      wakesOn: mayMakeRoom,
      run: releaseAll,
    },
  };
}
