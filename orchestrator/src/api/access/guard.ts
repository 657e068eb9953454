import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import { type Access, type Actor, API_PREFIX, NOBODY, type Subject } from "@deskhand/protocol";
import { parse, serialize } from "cookie";
import { UserError } from "../../base/errors.ts";
import type { Caller, Locator } from "../../base/routes/handler.ts";
import { isSameSecret } from "../../base/vault.ts";
import type { Roster } from "../../work/people/roster.ts";
import type { Callers } from "./callers.ts";
import type { Keyring } from "./keyring.ts";
import { type Addresses, assertOurs } from "./origins.ts";
import { applyRule, subjectOfKey } from "./rules.ts";

/** All that the guard knows of browsers' sessions. */
export interface SessionReader {
  /** Whose cookie the request has, if one is in force. `ended` aborts with a sentence as its reason. */
  use(request: IncomingMessage): { id?: string; personId: string; ended?: AbortSignal } | undefined;
}

export interface Guard {
  /** Rejects unless the request has our Host and Origin, and a credential that passes the rule. See `applyRule`. */
  check(request: IncomingMessage, access: Access, params: Record<string, string>): Promise<Caller>;
  /** Whether a rule can be about this parameter. */
  locates(about: string): boolean;
  /** A `cookie` is a `Set-Cookie` header. */
  openView(request: IncomingMessage, code: string): { cookie: string; taskId: string; expiresAt: Date };
}

interface Dependencies {
  keyring: Pick<Keyring, "use">;
  sessions: SessionReader;
  roster: Roster;
  callers: Callers;
  locatorOf(about: string): Locator | undefined;
  token: string;
  installationId: string;
  addresses: Addresses;
}

const SIGN_IN = 'Sign in with the link that "deskhand login" prints, or send a token.';
const signedOut = (message: string) => new UserError("signed_out", message, { status: 401 });

const joined = new WeakMap<AbortSignal, WeakMap<AbortSignal, AbortSignal>>();

/** One for each pair, since a signal remembers every other that was made from it. */
function either(first: AbortSignal, second: AbortSignal): AbortSignal {
  const withFirst = joined.get(first) ?? new WeakMap<AbortSignal, AbortSignal>();
  const signal = withFirst.get(second) ?? AbortSignal.any([first, second]);
  setMaxListeners(0, signal);
  joined.set(first, withFirst.set(second, signal));
  return signal;
}

export function createGuard(dependencies: Dependencies): Guard {
  const { keyring, sessions, roster, callers, locatorOf, token, installationId, addresses } = dependencies;
  const viewCookieName = `deskhand_${installationId}_view`;

  function identify(request: IncomingMessage): Omit<Caller, "thing"> {
    const { authorization = "", cookie = "" } = request.headers;
    const as = (kind: Actor["kind"], subject: Subject, ended?: AbortSignal, name?: string) => {
      const { person } = subject;
      return person && { subject, ended, actor: callers.actorOf(request, kind, name ?? person.name, person) };
    };
    const bearer = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const root = bearer !== undefined && isSameSecret(bearer, token) && as("owner_token", roster.firstAdmin());
    if (root) return root;
    const session = sessions.use(request);
    const browser = session && as("browser", roster.subjectOf(session.personId), session.ended);
    if (browser) return { ...browser, sessionId: session.id };

    const key = keyring.use(bearer ?? parse(cookie)[viewCookieName] ?? "");
    if (key) {
      const { id, kind, userId, ended } = key;
      const subject = subjectOfKey(key, roster.subjectOf(userId));
      if (kind === "share") return { subject, ended, actor: callers.actorOf(request, "viewer", id) };
      const named = as("token", subject, ended, key.name);
      if (named) return named;
    }
    // A cookie that has run out is no attempt to sign in: a page sends it with many requests at once.
    if (bearer === undefined) throw signedOut(SIGN_IN);
    throw callers.failure(request, "signed_out", "The token is wrong, revoked or expired.");
  }

  return {
    async check(request, access, params) {
      // A scraper calls the server by whatever name its own network has for it.
      if (access === "public" || access.permission !== "metrics") assertOurs(request.headers, addresses);
      if (access === "public")
        return { actor: callers.actorOf(request, "stranger", "Unknown"), subject: NOBODY, thing: "self" };
      const caller = identify(request);
      const { actor, subject, ended: revoked } = caller;
      const thing = await applyRule(subject, access, params, locatorOf(access.about));
      const lost = actor.person && roster.whileAllowed(actor.person.id, access.permission, thing);
      const ended = revoked && lost ? either(revoked, lost) : (revoked ?? lost);
      // It ended while the thing was looked up.
      if (ended?.aborted) throw signedOut(String(ended.reason));
      return { ...caller, thing, ended };
    },

    locates: (about) => locatorOf(about) !== undefined,

    openView(request, code) {
      const key = keyring.use(code);
      if (key?.kind !== "share") throw callers.failure(request, "bad_link", "This link is wrong, revoked or expired.");
      const { taskId, expiresAt } = key;
      // With a path for each task, one browser can hold links to several.
      const options = { ...callers.cookieOptions(request.headers.host), path: `${API_PREFIX}/tasks/${taskId}/` };
      return { cookie: serialize(viewCookieName, code, options), taskId, expiresAt };
    },
  };
}
