import { lt } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { shares, tokens } from "./tables.ts";

export async function forgetExpired(db: Db, now: Date): Promise<void> {
  await db.delete(shares).where(lt(shares.expiresAt, now));
  await db.delete(tokens).where(lt(tokens.expiresAt, now));
}
