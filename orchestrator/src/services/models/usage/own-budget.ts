import type { Budget } from "@deskhand/protocol";
import type { LockedTask } from "../../../work/aggregate/lock.ts";
import { findSettings } from "../../../work/projects/queries.ts";
import { budgets } from "./tables.ts";

/** Gives a new task a budget of its own, wherever that is lower than its project's. */
export async function limitBudget({ tx, id, projectId }: LockedTask, { tokens, cost }: Budget): Promise<void> {
  const { budgetTokens, budgetCost } = await findSettings(tx, projectId);
  const lower = (own: number | null, usual: number | null) => (own !== null && own < (usual ?? Infinity) ? own : null);
  await tx.insert(budgets).values({ taskId: id, tokens: lower(tokens, budgetTokens), cost: lower(cost, budgetCost) });
}
