import { pathOf, type SignOnChange, signOnApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import type { Vault } from "../../base/vault.ts";
import type { Egress } from "../../services/integrations/fetch.ts";
import { record } from "../../work/audit/record.ts";
import { lockPeople } from "../../work/people/store.ts";
import { findProject } from "../../work/projects/queries.ts";
import type { SessionStore } from "../../work/sessions/store.ts";
import { narrowToRules } from "./groups.ts";
import { unlink } from "./identities.ts";
import { checkProvider } from "./provider.ts";
import { present, readProvider, type Stored, writeProvider } from "./store.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  vault: Vault;
  egress: Egress;
  sessionStore: SessionStore;
  baseOf(host: string): string;
}

export function settingsRoutes({ db, transact, vault, egress, sessionStore, baseOf }: Dependencies): Handler[] {
  async function show(host: string) {
    const provider = await readProvider(db);
    return { redirectUri: baseOf(host) + pathOf(signOnApi.callback), provider: provider ? present(provider) : null };
  }

  async function merge(tx: Db, was: Stored | undefined, change: SignOnChange): Promise<Stored> {
    const { issuer = was?.issuer, clientId = was?.clientId, clientSecret } = change;
    if (!issuer || !clientId) throw new UserError("incomplete", "Give the provider's issuer and Deskhand's client ID.");
    if (was?.sealedSecret && was.issuer !== issuer && clientSecret === undefined) {
      const remedy = 'Give the secret again or, for a client with none, use "deskhand sign-on set --no-secret".';
      throw new UserError("secret_needed", `The stored secret is not sent to another issuer. ${remedy}`);
    }
    const groups: Stored["groups"] = change.groups ? [] : (was?.groups ?? []);
    for (const rule of change.groups ?? [])
      groups.push({ ...rule, projectId: rule.project ? (await findProject(tx, rule.project)).id : null });
    return {
      ...{ issuer, clientId, groups },
      name: change.name ?? was?.name ?? new URL(issuer).hostname,
      sealedSecret: clientSecret === undefined ? (was?.sealedSecret ?? null) : clientSecret && vault.seal(clientSecret),
      domains: [...new Set(change.domains ?? was?.domains)],
      groupsClaim: change.groupsClaim ?? was?.groupsClaim ?? "groups",
    };
  }

  return [
    handle(signOnApi.show, ({ request }) => show(request.host)),

    handle(signOnApi.set, async ({ actor, request, body }) => {
      const was = await readProvider(db);
      const draft = await merge(db, was, body);
      // Only a new issuer is asked, so that access can be narrowed while the provider is down.
      if (draft.issuer !== was?.issuer) await checkProvider(egress, { ...draft, clientSecret: null });
      await transact(async (unit) => {
        await lockPeople(unit.tx);
        const provider = await merge(unit.tx, await readProvider(unit.tx), body);
        await writeProvider(unit, provider);
        const rules = provider.groups.map(
          ({ group, role, project }) => `${group} is ${role}${project ? ` of ${project}` : ""}`,
        );
        const listed = (items: string[]) => items.join(", ") || "none";
        const text = `Set single sign-on with ${provider.name}. Domains: ${listed(provider.domains)}. Groups: ${listed(rules)}.`;
        await record(unit, "sign_on.set", text);
        if (body.groups) await narrowToRules(unit, provider);
      }, actor);
      return show(request.host);
    }),

    handle(signOnApi.remove, async ({ actor }) => {
      await transact(async (unit) => {
        await lockPeople(unit.tx);
        const was = await readProvider(unit.tx);
        await writeProvider(unit, undefined);
        if (was) await record(unit, "sign_on.remove", `Disconnected single sign-on with ${was.name}.`);
      }, actor);
      return done();
    }),

    handle(signOnApi.unlink, async ({ actor, params }) => {
      await transact((unit) => unlink(unit, sessionStore, params.user), actor);
      return done();
    }),
  ];
}
