import { type Token, tokenApi } from "@deskhand/protocol";
import { and, eq, gt, isNull, lte, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import { hashOf, type Keyring, newSecret } from "./keyring.ts";
import { type TokenRow, tokens } from "./tables.ts";

const present = ({ id, name, scope, createdAt, expiresAt, usedAt }: TokenRow): Token => ({
  ...{ id, name, scope },
  createdAt: createdAt.toISOString(),
  expiresAt: expiresAt?.toISOString() ?? null,
  usedAt: usedAt?.toISOString() ?? null,
});

export function tokenRoutes(db: Db, transact: Transact, keyring: Keyring): Handler[] {
  return [
    handle(tokenApi.list, async () => {
      const inForce = or(isNull(tokens.expiresAt), gt(tokens.expiresAt, new Date()));
      return (await db.select().from(tokens).where(inForce).orderBy(tokens.createdAt)).map(present);
    }),

    handle(tokenApi.create, async ({ actor, body: { name, scope, seconds } }) => {
      const secret = newSecret("dh");
      const expiresAt = seconds === undefined ? null : new Date(Date.now() + seconds * 1000);
      const row = await transact(async (unit) => {
        await unit.tx.delete(tokens).where(and(eq(tokens.name, name), lte(tokens.expiresAt, new Date())));
        const [made] = await unit.tx
          .insert(tokens)
          .values({ id: newId(), hash: hashOf(secret), name, scope, expiresAt })
          .onConflictDoNothing()
          .returning();
        if (!made)
          throw conflict("name_taken", `There is a token "${name}" already. Revoke it, or choose another name.`);
        const reach = scope === "full" ? "full access" : "access to metrics";
        await record(unit, "token.create", `Made the token "${name}", with ${reach}.`);
        unit.publish({ type: "changed", topic: "access", id: null });
        return made;
      }, actor);
      keyring.add({ kind: "token", ...row });
      return { ...present(row), secret };
    }),

    handle(tokenApi.revoke, async ({ actor, params: { token: idOrName } }) => {
      const found = await db
        .select()
        .from(tokens)
        .where(or(eq(tokens.id, idOrName), eq(tokens.name, idOrName)));
      const token = found.find(({ id }) => id === idOrName) ?? found[0];
      if (!token) throw notFound("token", idOrName);
      await transact(async (unit) => {
        await unit.tx.delete(tokens).where(eq(tokens.id, token.id));
        // Before the commit, so that one whose answer is lost cannot leave the token in force.
        keyring.remove(token.id, "The token was revoked.");
        await record(unit, "token.revoke", `Revoked the token "${token.name}".`);
        unit.publish({ type: "changed", topic: "access", id: null });
      }, actor);
      return done();
    }),
  ];
}
