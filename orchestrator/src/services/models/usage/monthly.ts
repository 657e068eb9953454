import { type Actor, type Budget, describeBudget, monthOf, type PersonUsage } from "@deskhand/protocol";
import { and, desc, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Transact } from "../../../base/events/transact.ts";
import { record } from "../../../work/audit/record.ts";
import { findUser } from "../../../work/people/queries.ts";
import { users } from "../../../work/people/tables.ts";
import { whyExhausted } from "./limits.ts";
import { priced, usageColumns } from "./sums.ts";
import { monthlyBudgets, prices, spending } from "./tables.ts";

/** Each person's usage in a month, most first. One who has been removed is listed only for what they used. */
export async function usageByPerson(db: Db, month = monthOf(new Date()), which?: SQL): Promise<PersonUsage[]> {
  const rows = await db
    .select({
      id: users.id,
      name: users.name,
      tokens: monthlyBudgets.tokens,
      cost: monthlyBudgets.cost,
      usage: usageColumns,
    })
    .from(users)
    .leftJoin(monthlyBudgets, eq(monthlyBudgets.userId, users.id))
    .leftJoin(spending, and(eq(spending.personId, users.id), eq(spending.month, month)))
    .leftJoin(prices, priced)
    .where(and(which, or(isNull(users.removedAt), isNotNull(spending.id))))
    .groupBy(users.id, monthlyBudgets.userId)
    .orderBy(desc(usageColumns.total), sql`lower(${users.name})`);
  return rows.map(({ id, name, usage, ...budget }) => ({
    ...{ person: { id, name }, month, usage, budget },
    reached: whyExhausted(budget, usage) !== null,
  }));
}

export async function personUsage(db: Db, personId: string, month?: string): Promise<PersonUsage> {
  const [report] = await usageByPerson(db, month, eq(users.id, personId));
  if (!report) throw new Error("A person gave no row");
  return report;
}

/** Why nothing more may be charged to a person, or null. Others read it, so it does not say what they have used. */
export async function whyOverMonth(db: Db, personId: string | null): Promise<string | null> {
  if (personId === null || (await db.$count(monthlyBudgets, eq(monthlyBudgets.userId, personId))) === 0) return null;
  const [report] = await usageByPerson(db, undefined, eq(users.id, personId));
  return report?.reached ? `${report.person.name} has reached their monthly budget.` : null;
}

/** Returns the person's id. */
export function setMonthlyBudget(transact: Transact, idOrName: string, change: Partial<Budget>, by: Actor) {
  return transact(async (unit) => {
    const { id, name } = await findUser(unit.tx, idOrName);
    const row = { ...change, userId: id };
    await unit.tx.insert(monthlyBudgets).values(row).onConflictDoUpdate({ target: monthlyBudgets.userId, set: row });
    const { budget } = await personUsage(unit.tx, id);
    await record(unit, "budget.monthly", `Set the monthly budget of ${name} to ${describeBudget(budget)}.`);
    unit.publish({ type: "changed", topic: "people", id });
    return id;
  }, by);
}
