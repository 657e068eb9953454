import {
  type Budget,
  formatCost,
  formatCount,
  type ProjectSettings,
  type TaskUsage,
  type Usage,
} from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { budgets } from "./tables.ts";

type Limits = Pick<TaskUsage, "budget" | "ownBudget" | "paused">;

export async function limitsOf(db: Db, taskId: string, settings: ProjectSettings): Promise<Limits> {
  const [{ tokens = null, cost = null, pause = null } = {}] = await db
    .select()
    .from(budgets)
    .where(eq(budgets.taskId, taskId));
  return {
    budget: { tokens: tokens ?? settings.budgetTokens, cost: cost ?? settings.budgetCost },
    ownBudget: { tokens, cost },
    paused: pause !== null,
  };
}

/** Why nothing more may be asked of the model, or null. */
export function whyExhausted({ tokens, cost }: Budget, usage: Usage): string | null {
  if (tokens !== null && usage.total >= tokens) {
    return `The task has used ${formatCount(usage.total)} tokens, and its budget is ${formatCount(tokens)}.`;
  }
  if (cost !== null && usage.cost !== null && usage.cost >= cost) {
    return `The task has cost ${formatCost(usage.cost)}, and its budget is ${formatCost(cost)}.`;
  }
  return null;
}

export async function isPaused(db: Db, taskId: string): Promise<boolean> {
  const [row] = await db.select({ pause: budgets.pause }).from(budgets).where(eq(budgets.taskId, taskId));
  return Boolean(row?.pause);
}
