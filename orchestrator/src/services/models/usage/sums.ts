import { monthOf, type Tokens, type Usage } from "@deskhand/protocol";
import { and, desc, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { prices, spending } from "./tables.ts";

const sum = (of: SQLWrapper) => sql`coalesce(sum(${of}), 0)`.mapWith(Number);
const estimated = sql`${spending.estimatedInput} + ${spending.estimatedOutput}`;
const total = sql`${spending.input} + ${spending.cacheRead} + ${spending.cacheWrite} + ${spending.output} + ${estimated}`;

/** The columns of a `Usage`, for a query of `spending` that is joined to `prices` by `priced`. */
export const usageColumns = {
  input: sum(spending.input),
  cacheRead: sum(spending.cacheRead),
  cacheWrite: sum(spending.cacheWrite),
  output: sum(spending.output),
  estimated: sum(estimated),
  total: sum(total),
  requests: sum(spending.requests),
  cost: sql<number | null>`round(sum(
    (${spending.input} + ${spending.estimatedInput}) * ${prices.input}
    + ${spending.cacheRead} * coalesce(${prices.cacheRead}, ${prices.input})
    + ${spending.cacheWrite} * coalesce(${prices.cacheWrite}, ${prices.input})
    + (${spending.output} + ${spending.estimatedOutput}) * ${prices.output})::numeric / 1000000, 9)::float8`,
  unpriced: sum(sql`case when ${prices.model} is null then ${total} end`),
};
export const priced = and(eq(prices.provider, spending.provider), eq(prices.model, spending.model));

export async function usageOf(db: Db, where: SQL): Promise<Usage> {
  const [usage] = await db.select(usageColumns).from(spending).leftJoin(prices, priced).where(where);
  if (!usage) throw new Error("A sum gave no row");
  return usage;
}

/** With no condition, of the whole installation. */
export function usageByModel(db: Db, where?: SQL): Promise<{ provider: string; model: string; usage: Usage }[]> {
  return db
    .select({ provider: spending.provider, model: spending.model, usage: usageColumns })
    .from(spending)
    .leftJoin(prices, priced)
    .where(where)
    .groupBy(spending.provider, spending.model)
    .orderBy(desc(usageColumns.total), spending.provider, spending.model);
}

/** Whose spending a request is. */
export interface Account {
  projectId: string;
  taskId: string;
  turn: number;
  personId?: string;
  provider: string;
  model: string;
}

export type Spent = Tokens & { requests: number; estimatedInput: number; estimatedOutput: number };

/** It names no epoch: tokens were spent even if the link that asked for them has since been replaced. */
export async function addSpending(db: Db, account: Account, spent: Spent): Promise<void> {
  const added = (Object.keys(spent) as (keyof Spent)[]).map((key) => [key, sql`${spending[key]} + ${spent[key]}`]);
  await db
    .insert(spending)
    .values({ ...account, ...spent, month: monthOf(new Date()) })
    .onConflictDoUpdate({
      target: [spending.taskId, spending.turn, spending.provider, spending.model, spending.personId, spending.month],
      set: Object.fromEntries(added),
    });
}
