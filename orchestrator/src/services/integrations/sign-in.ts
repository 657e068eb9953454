import type { Actor, integrationApi } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Request } from "../../base/routes/handler.ts";
import { isSameSecret } from "../../base/vault.ts";
import type { Store } from "./store.ts";
import { type IntegrationRow, integrations } from "./tables.ts";

export interface SignIn {
  /** Gives the address to send the person to. */
  begin(project: string, name: string, callback: string): Promise<string>;
  /** Throws only for a `state` that is not ours. Any other failure becomes the integration's problem. */
  finish(returned: Request<typeof integrationApi.callback>["query"], by: Actor): Promise<{ row: IntegrationRow }>;
}

const unknown = () =>
  new UserError("bad_state", "This sign-in has expired or was already used. Begin it again in the project's settings.");

export function createSignIn(db: Db, store: Store): SignIn {
  return {
    async begin(project, name, callback) {
      const row = await store.find(project, name);
      if (store.present(row).access !== "oauth") throw new UserError("not_oauth", `${name} does not use OAuth.`);
      return (await store.remotes()).beginSignIn(store.targetOf(row), row.id, callback).catch(async (error) => {
        if (error instanceof UserError) await store.update(row, { problem: error.message });
        throw error;
      });
    },

    async finish({ state, code, iss, error, error_description }, by) {
      const [id = ""] = /^\w+/.exec(state) ?? [];
      const [row] = await db.select().from(integrations).where(eq(integrations.id, id));
      const pending = row && store.open(row).pending;
      if (!row || !pending || !isSameSecret(state, pending.state) || pending.until < Date.now()) throw unknown();
      const target = store.targetOf(row);
      await target.holder.change(async (held) => {
        if (held.pending?.state !== pending.state) throw unknown();
        return { ...held, pending: undefined };
      });
      try {
        const why = (error_description ?? error ?? "it gave no code").replace(/\p{Cc}/gu, " ").replace(/\.$/, "");
        if (!code) throw new UserError("sign_in_refused", `The sign-in was refused: ${why}.`);
        await (await store.remotes()).finishSignIn(target, pending, code, iss);
      } catch (failure) {
        if (!(failure instanceof UserError)) throw failure;
        return { row: await store.update(row, { problem: failure.message }) };
      }
      // The OAuth client has stored the tokens by itself, so only the clearing of the problem is left to go with this.
      await store.save(row.projectId, by, "integration.signed_in", `Signed in to the integration ${row.name}.`, (tx) =>
        tx.update(integrations).set({ problem: null }).where(eq(integrations.id, row.id)),
      );
      return { row: await store.check(row) };
    },
  };
}
