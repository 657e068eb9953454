import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { type Access, type Actor, API_PREFIX } from "@deskhand/protocol";
import { parse, serialize } from "cookie";
import { UserError } from "../../base/errors.ts";
import type { Vault } from "../../base/vault.ts";
import type { CountFailure } from "./failures.ts";
import type { Keyring } from "./keyring.ts";
import { type Addresses, addressOf, assertOurs } from "./origins.ts";
import { refusalOf } from "./rules.ts";

export interface Pass {
  actor: Actor;
  /** Aborts when the credential is revoked or expires. Whatever it opened must then be closed. */
  ended?: AbortSignal;
}

export interface Guard {
  /** Throws unless the request has our Host and Origin, and the credential that the rule asks for. */
  check(request: IncomingMessage, access: Access, taskId?: string): Pass;
  signInLink(baseUrl: string): string;
  /** A `cookie` is a `Set-Cookie` header. */
  signIn(request: IncomingMessage, code: string): { cookie: string; actor: Actor };
  openView(request: IncomingMessage, code: string): { cookie: string; taskId: string; expiresAt: Date };
  signOut(): string;
}

interface Dependencies {
  vault: Vault;
  keyring: Pick<Keyring, "use">;
  countFailure: CountFailure;
  token: string;
  installationId: string;
  addresses: Addresses;
  proxyHops: number;
}

const LINK_SECONDS = 24 * 3600;
const SESSION_SECONDS = 30 * 24 * 3600;
const SIGN_IN = 'Sign in with the link that "deskhand login" prints, or send a token.';

export function createGuard(dependencies: Dependencies): Guard {
  const { vault, keyring, countFailure, token, installationId, addresses, proxyHops } = dependencies;
  // Cookies are shared across ports, so each installation has its own.
  const cookieName = `deskhand_${installationId}`;
  const viewCookieName = `${cookieName}_view`;

  // The token is part of what is signed, so replacing it ends every link and session.
  const signed = (purpose: string, expiry: number) => `${expiry}.${vault.sign(`${purpose} ${expiry} ${token}`)}`;
  const issue = (purpose: string, seconds: number) => signed(purpose, Math.floor(Date.now() / 1000) + seconds);
  function isValid(purpose: string, value = ""): boolean {
    const expiry = Number.parseInt(value, 10);
    return expiry * 1000 > Date.now() && same(value, signed(purpose, expiry));
  }

  function cookieOptions(host?: string) {
    const url = addresses.publicUrl === undefined ? undefined : new URL(addresses.publicUrl);
    const secure = url?.protocol === "https:" && url.host === host;
    return { httpOnly: true, sameSite: "lax", path: "/", secure } as const;
  }

  const actorOf = (request: IncomingMessage, kind: Actor["kind"], name: string): Actor => ({
    kind,
    name,
    address: addressOf(request, proxyHops),
  });

  function failure(request: IncomingMessage, code: string, message: string): UserError {
    const retryAfter = countFailure(addressOf(request, proxyHops) ?? "");
    if (retryAfter === 0) return new UserError(code, message, { status: 401 });
    const tooMany = `Too many sign-ins from this address have failed. ${message}`;
    return new UserError("too_many_failures", tooMany, { status: 429, details: { retryAfter } });
  }

  return {
    check(request, access, taskId) {
      const { headers } = request;
      // A scraper calls the server by whatever name its own network has for it.
      if (access !== "metrics") assertOurs(headers, addresses);
      if (access === "public") return { actor: actorOf(request, "stranger", "Unknown") };
      const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
      if (bearer !== undefined && same(bearer, token)) return { actor: actorOf(request, "owner_token", "Owner") };
      const cookies = parse(headers.cookie ?? "");
      if (isValid("session", cookies[cookieName])) return { actor: actorOf(request, "browser", "Owner") };

      const key = keyring.use(bearer ?? cookies[viewCookieName] ?? "");
      if (!key && bearer !== undefined) throw failure(request, "signed_out", "The token is wrong, revoked or expired.");
      // A cookie that has run out is no attempt to sign in: a page sends it with many requests at once.
      if (!key) throw new UserError("signed_out", SIGN_IN, { status: 401 });
      const refusal = refusalOf(key, access, taskId);
      if (refusal) throw new UserError("forbidden", refusal, { status: 403 });
      const actor = key.kind === "token" ? actorOf(request, "token", key.name) : actorOf(request, "viewer", key.id);
      return { actor, ended: key.ended };
    },

    signInLink: (baseUrl) => `${baseUrl}/sign-in?code=${issue("link", LINK_SECONDS)}`,

    signIn(request, code) {
      if (!isValid("link", code)) {
        throw failure(
          request,
          "bad_link",
          'This sign-in link is wrong or has expired. "deskhand login" prints a new one.',
        );
      }
      const options = { ...cookieOptions(request.headers.host), maxAge: SESSION_SECONDS };
      const cookie = serialize(cookieName, issue("session", SESSION_SECONDS), options);
      return { cookie, actor: actorOf(request, "browser", "Owner") };
    },

    openView(request, code) {
      const key = keyring.use(code);
      if (key?.kind !== "share") throw failure(request, "bad_link", "This link is wrong, revoked or expired.");
      const { taskId, expiresAt } = key;
      // With a path for each task, one browser can hold links to several.
      const options = { ...cookieOptions(request.headers.host), path: `${API_PREFIX}/tasks/${taskId}/` };
      return { cookie: serialize(viewCookieName, code, options), taskId, expiresAt };
    },

    signOut: () => serialize(cookieName, "", { ...cookieOptions(), maxAge: 0 }),
  };
}

function same(given: string, expected: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
