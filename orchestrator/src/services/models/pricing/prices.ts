import type { Price, SourcedPrice } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { notFound, UserError } from "../../../base/errors.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Providers } from "../providers/providers.ts";
import { findPrice, priceOf } from "../usage/found-prices.ts";
import { prices, spending } from "../usage/tables.ts";

export interface Prices {
  list(): Promise<SourcedPrice[]>;
  set(price: Price): Promise<SourcedPrice>;
  /** The service's or the catalogue's price, if there is one, then holds again. */
  remove(of: Pick<Price, "provider" | "model">): Promise<void>;
}

export function createPrices(db: Db, bus: Bus, providers: Pick<Providers, "resolve" | "reprice">): Prices {
  function changed(): void {
    for (const topic of ["prices", "usage"] as const) bus.publish({ type: "changed", topic, id: null });
  }
  return {
    list: () => db.select().from(prices).orderBy(prices.provider, prices.model),

    async set(given) {
      const price = { ...given, source: "person" as const };
      // A misspelt provider is refused, but one that was used and then removed can still be priced.
      const [used] = await db.select().from(spending).where(eq(spending.provider, price.provider)).limit(1);
      if (!used) await providers.resolve(price);
      await db
        .insert(prices)
        .values(price)
        .onConflictDoUpdate({ target: [prices.provider, prices.model], set: price });
      changed();
      return price;
    },

    async remove(of) {
      const price = await findPrice(db, of);
      if (!price) throw notFound("price", `${of.provider} ${of.model}`);
      if (price.source !== "person") {
        const text = `The price of ${of.model} comes from the ${price.source}, so it cannot be removed. Set your own to replace it.`;
        throw new UserError("price_not_set", text);
      }
      await db.delete(prices).where(priceOf(of));
      await providers.reprice([of]);
      changed();
    },
  };
}
