import type { Price, Rates, SourcedPrice } from "@deskhand/protocol";
import { and, eq, ne, notInArray, type SQL } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { prices, spending } from "./tables.ts";

export type Priced = Pick<Price, "provider" | "model">;
export type FoundPrice = Rates & { source: "service" | "catalogue" };

export function priceOf({ provider, model }: Priced): SQL | undefined {
  return and(eq(prices.provider, provider), eq(prices.model, model));
}

export async function findPrice(db: Db, of: Priced): Promise<SourcedPrice | undefined> {
  const [price] = await db.select().from(prices).where(priceOf(of));
  return price;
}

/** Records what the service or the catalogue says, unless a person has set a price. True if that changed anything. */
export async function keepFoundPrice(db: Db, of: Priced, found: FoundPrice | null): Promise<boolean> {
  const kept = await findPrice(db, of);
  const notByPerson = ne(prices.source, "person");
  if (kept?.source === "person") return false;
  if (!found) {
    if (kept) await db.delete(prices).where(and(priceOf(of), notByPerson));
    return kept !== undefined;
  }
  if (kept && (Object.keys(found) as (keyof FoundPrice)[]).every((key) => kept[key] === found[key])) return false;
  await db
    .insert(prices)
    .values({ provider: of.provider, model: of.model, ...found })
    .onConflictDoUpdate({ target: [prices.provider, prices.model], set: found, setWhere: notByPerson });
  return true;
}

/** When a provider goes, a found price stays only for what was spent. */
export async function dropUnusedPrices(db: Db, provider: string): Promise<void> {
  const used = db.select({ model: spending.model }).from(spending).where(eq(spending.provider, provider));
  await db
    .delete(prices)
    .where(and(eq(prices.provider, provider), ne(prices.source, "person"), notInArray(prices.model, used)));
}
