import type { IncomingMessage } from "node:http";
import { type Actor, FIRST_PERSON } from "@deskhand/protocol";
import { parse, serialize } from "cookie";
import type { Vault } from "../../base/vault.ts";
import { type Callers, isSameSecret } from "./callers.ts";
import type { SessionReader } from "./guard.ts";

export interface Sessions extends SessionReader {
  signInLink(baseUrl: string): string;
  /** A `cookie` is a `Set-Cookie` header. */
  signIn(request: IncomingMessage, code: string): { cookie: string; actor: Actor };
  signOut(): string;
}

interface Dependencies {
  vault: Vault;
  callers: Callers;
  token: string;
  installationId: string;
}

const LINK_SECONDS = 24 * 3600;
const SESSION_SECONDS = 30 * 24 * 3600;

export function createSessions({ vault, callers, token, installationId }: Dependencies): Sessions {
  // Cookies are shared across ports, so each installation has its own.
  const cookieName = `deskhand_${installationId}`;

  // The token is part of what is signed, so replacing it ends every link and session.
  const signed = (purpose: string, expiry: number) => `${expiry}.${vault.sign(`${purpose} ${expiry} ${token}`)}`;
  const issue = (purpose: string, seconds: number) => signed(purpose, Math.floor(Date.now() / 1000) + seconds);
  function isValid(purpose: string, value = ""): boolean {
    const expiry = Number.parseInt(value, 10);
    return expiry * 1000 > Date.now() && isSameSecret(value, signed(purpose, expiry));
  }

  return {
    use: ({ headers }) =>
      isValid("session", parse(headers.cookie ?? "")[cookieName]) ? { personId: FIRST_PERSON } : undefined,

    signInLink: (baseUrl) => `${baseUrl}/sign-in?code=${issue("link", LINK_SECONDS)}`,

    signIn(request, code) {
      if (!isValid("link", code)) {
        const message = 'This sign-in link is wrong or has expired. "deskhand login" prints a new one.';
        throw callers.failure(request, "bad_link", message);
      }
      const options = { ...callers.cookieOptions(request.headers.host), maxAge: SESSION_SECONDS };
      const cookie = serialize(cookieName, issue("session", SESSION_SECONDS), options);
      return { cookie, actor: callers.actorOf(request, "browser", "Owner") };
    },

    signOut: () => serialize(cookieName, "", { ...callers.cookieOptions(), maxAge: 0 }),
  };
}
