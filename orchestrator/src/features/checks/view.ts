import { describeUnmetChecks, isPending, type Need, type Task } from "@deskhand/protocol";
import { type Column, type SQL, sql } from "drizzle-orm";
import { workOf } from "../../work/tasks/stages.ts";
import { isBlamed } from "./decide.ts";

/** The checks of the task in this column. */
export const checksOf = (taskId: Column): SQL<Task["checks"]> =>
  sql`coalesce((select c.checks from check_runs c where c.task_id = ${taskId}), '[]')`;

/** Nobody is called while checks run. One that fails on the base branch too is left to the review. */
export function checksNeedOf({
  checks,
  conflict,
  stage,
}: Pick<Task, "checks" | "conflict" | "stage">): Need | null | undefined {
  if (workOf(stage) !== "implementing" || conflict) return undefined;
  if (checks.some(isPending)) return null;
  const troubled = checks.filter((check) => !check.stale && (isBlamed(check) || check.state === "error"));
  const text = describeUnmetChecks(troubled, troubled);
  return text === null ? undefined : { kind: "checks", text };
}
