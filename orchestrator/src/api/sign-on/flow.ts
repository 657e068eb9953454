import { cut, pathOf, signOnApi } from "@deskhand/protocol";
import { parse, serialize } from "cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Identity } from "../../base/installation/home.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { isSameSecret, type Vault } from "../../base/vault.ts";
import type { Egress } from "../../services/integrations/fetch.ts";
import { record } from "../../work/audit/record.ts";
import type { Roster } from "../../work/people/roster.ts";
import type { SessionStore } from "../../work/sessions/store.ts";
import type { Callers } from "../access/callers.ts";
import type { Sessions } from "../access/sessions.ts";
import { refusal } from "./failures.ts";
import { admit, link } from "./identities.ts";
import { beginSignOn, type Checks, finishSignOn } from "./provider.ts";
import { type Connection, readProvider } from "./store.ts";

export interface FlowNeeds {
  db: Db;
  transact: Transact;
  vault: Vault;
  roster: Roster;
  callers: Callers;
  sessions: Sessions;
  sessionStore: SessionStore;
  egress: Egress;
  identity: Pick<Identity, "installationId">;
  baseOf(host: string): string;
}

/** A sign-in under way. The browser holds it, sealed, so that strangers can fill nothing on the server. */
interface Attempt extends Checks {
  issuer: string;
  next: string;
  until: number;
  /** The session whose person is linking their identity. */
  linking?: string;
}

const ATTEMPT_SECONDS = 15 * 60;
const CALLBACK = pathOf(signOnApi.callback);

/** Only a page of ours, and one that fits in a cookie. */
export const pageOf = (next = ""): string => (/^\/(?![/\\])[!-~]{0,1000}$/.test(next) ? next : "/");

export function flowRoutes(needs: FlowNeeds): Handler[] {
  const { db, transact, vault, roster, callers, sessions, sessionStore, egress, identity, baseOf } = needs;
  const cookieName = `deskhand_${identity.installationId}_sign_on`;
  const cookieFor = ({ host }: FastifyRequest, value: string, maxAge: number) =>
    serialize(cookieName, value, { ...callers.cookieOptions(host), path: CALLBACK, maxAge });

  async function connection(): Promise<Connection> {
    const provider = await readProvider(db);
    if (!provider) throw refusal("no_sign_on", "This Deskhand has no single sign-on. Ask for an invitation.", 409);
    return { ...provider, clientSecret: provider.sealedSecret && vault.open(provider.sealedSecret) };
  }

  async function begin(request: FastifyRequest, reply: FastifyReply, next?: string, linking?: string): Promise<string> {
    const provider = await connection();
    const { url, checks } = await beginSignOn(egress, provider, baseOf(request.host) + CALLBACK);
    const until = Date.now() + ATTEMPT_SECONDS * 1000;
    const attempt: Attempt = { ...checks, issuer: provider.issuer, next: pageOf(next), until, linking };
    reply.header("set-cookie", cookieFor(request, vault.seal(JSON.stringify(attempt)), ATTEMPT_SECONDS));
    return url;
  }

  function attemptOf({ headers }: FastifyRequest): Attempt | undefined {
    try {
      const attempt: Attempt = JSON.parse(vault.open(parse(headers.cookie ?? "")[cookieName] ?? ""));
      return attempt.until > Date.now() ? attempt : undefined;
    } catch {
      return undefined;
    }
  }

  function redirect(reply: FastifyReply, url: string): string {
    reply.status(303).header("location", url);
    return "";
  }

  return [
    handle(signOnApi.offer, async ({ request }) => {
      const provider = await readProvider(db);
      // By the server's own address, where the cookie must be when the browser comes back.
      const url = baseOf(request.host) + pathOf(signOnApi.start);
      return { provider: provider ? { name: provider.name, url } : null, team: roster.everyone().length > 1 };
    }),

    handle(signOnApi.start, async ({ request, reply, query }) =>
      redirect(reply, await begin(request, reply, query.next)),
    ),

    handle(signOnApi.link, async ({ request, reply, body, sessionId }) => {
      if (!sessionId) throw conflict("no_session", "An identity is linked in a browser, on the Account page.");
      return { url: await begin(request, reply, body.next, sessionId) };
    }),

    handle(signOnApi.callback, async ({ request, reply, actor: stranger }) => {
      const base = baseOf(request.host);
      const returned = new URL(base + CALLBACK + new URL(request.url, base).search);
      const [provider, attempt, present] = [await connection(), attemptOf(request), sessions.use(request.raw)];
      if (attempt?.issuer !== provider.issuer) {
        const why = "This sign-in was already used, took more than 15 minutes, or began in another browser.";
        throw refusal("no_attempt", `${why} Begin again, at ${base}.`, 400);
      }
      if (!isSameSecret(returned.searchParams.get("state") ?? "", attempt.state)) {
        const why = `The answer from ${provider.name} is not for the sign-in that this browser began last.`;
        throw refusal("wrong_state", `${why} Begin again, in one tab.`, 400);
      }
      reply.header("set-cookie", cookieFor(request, "", 0));
      const session = sessionStore.list().find(({ id }) => id === attempt.linking && id === present?.id);
      const linker = session && roster.subjectOf(session.userId).person;
      if (attempt.linking && !linker)
        throw refusal("signed_out", "Your session ended meanwhile. Sign in, and link again.");

      const profile = await finishSignOn(egress, provider, returned, attempt);
      const actor = linker
        ? callers.actorOf(request.raw, "browser", linker.name, linker)
        : { ...stranger, kind: "deskhand" as const, name: "Deskhand" };
      const verdict = await transact(async (unit) => {
        const found = await (session ? link(unit, session, profile, provider) : admit(unit, profile, provider));
        const who = cut(profile.email ?? profile.subject, 200);
        if ("refused" in found) await record(unit, "sign_on.refuse", `Refused ${who}, who was told: ${found.refused}`);
        return found;
      }, actor);
      if ("refused" in verdict) throw refusal("not_admitted", verdict.refused);
      reply.header("set-cookie", await sessions.begin(request.raw, verdict.person, "sign_on"));
      return redirect(reply, attempt.next);
    }),
  ];
}
