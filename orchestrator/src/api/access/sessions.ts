import type { IncomingMessage } from "node:http";
import { FIRST_PERSON, type Person, type Session } from "@deskhand/protocol";
import { parse, serialize } from "cookie";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import { isSameSecret, type Vault } from "../../base/vault.ts";
import { personOf } from "../../work/people/allowed.ts";
import type { Roster } from "../../work/people/roster.ts";
import type { LiveSession, SessionStore } from "../../work/sessions/store.ts";
import type { Callers } from "./callers.ts";
import { deviceOf } from "./device.ts";
import type { SessionReader } from "./guard.ts";
import { hashOf, newSecret } from "./keyring.ts";

/** The cookie of a signed-in browser. What begins or ends a session returns a `Set-Cookie` header. */
export interface Sessions extends SessionReader {
  begin(request: IncomingMessage, person: Person, method: Session["method"]): Promise<string>;
  /** Works for a day, any number of times. By default it is the first administrator's. */
  signInLink(baseUrl: string, person?: Person): string;
  /** With the code of a `signInLink`. There is no header if the browser is that person's already. */
  signIn(request: IncomingMessage, code: string): Promise<string | undefined>;
  clear(): string;
}

interface Dependencies {
  store: SessionStore;
  transact: Transact;
  log: Log;
  roster: Roster;
  vault: Vault;
  callers: Callers;
  token: string;
  installationId: string;
}

const LINK_SECONDS = 24 * 3600;
/** The most that browsers allow. The server says when the session ends. */
const COOKIE_SECONDS = 400 * 24 * 3600;
const BEGUN = {
  link: "Signed in.",
  invitation: "Signed in with an invitation.",
  sign_on: "Signed in by single sign-on.",
};

export function createSessions(dependencies: Dependencies): Sessions {
  const { store, transact, log, roster, vault, callers, token, installationId } = dependencies;
  // Cookies are shared across ports, so each installation has its own.
  const cookieName = `deskhand_${installationId}`;

  // The token is part of what is signed, so replacing it ends every link.
  const signed = (purpose: string, expiry: number) => `${expiry}.${vault.sign(`${purpose} ${expiry} ${token}`)}`;
  function isSigned(purpose: string, value: string): boolean {
    const expiry = Number.parseInt(value, 10);
    return expiry * 1000 > Date.now() && isSameSecret(value, signed(purpose, expiry));
  }
  const linkPurpose = (personId: string) => `link ${personId} ${store.revokedAt(personId)?.getTime() ?? 0}`;

  /** Releases that had one owner signed links and cookies that name no person. */
  function formerOwner(purpose: "link" | "session", value: string): Person | null {
    return !store.revokedAt(FIRST_PERSON) && isSigned(purpose, value) ? roster.subjectOf(FIRST_PERSON).person : null;
  }

  function personOfLink(code: string): Person | null {
    const [, signature, personId] = /^(\d+\.[\w-]+)\.(\w+)$/.exec(code) ?? [];
    if (!signature || !personId) return formerOwner("link", code);
    return isSigned(linkPurpose(personId), signature) ? roster.subjectOf(personId).person : null;
  }

  function open(request: IncomingMessage, person: Person, method: Session["method"], hash: string, adopted = false) {
    const session = store.begin(
      { userId: person.id, hash, method, adopted, device: deviceOf(request.headers["user-agent"]) },
      callers.actorOf(request, "browser", person.name, person),
      adopted ? "Went on with a sign-in from before the upgrade." : BEGUN[method],
    );
    // With the database down or the disk full, the pages are how an administrator finds out.
    const saved = session.saved.catch((err) => log.warn({ err }, "A session could not be stored. A restart ends it"));
    return { ...session, saved };
  }

  function current(request: IncomingMessage): LiveSession | undefined {
    const secret = parse(request.headers.cookie ?? "")[cookieName];
    if (!secret) return undefined;
    const hash = hashOf(secret);
    const session = store.use(hash);
    if (session || store.revokedAt(hash)) return session;
    const owner = formerOwner("session", secret);
    return owner ? open(request, owner, "link", hash, true) : undefined;
  }

  async function begin(request: IncomingMessage, person: Person, method: Session["method"]): Promise<string> {
    const [replaced, secret] = [current(request), newSecret("dhs")];
    await open(request, person, method, hashOf(secret)).saved;
    if (replaced) await transact((unit) => store.end(unit, [replaced], "This browser has signed in again."));
    return serialize(cookieName, secret, { ...callers.cookieOptions(request.headers.host), maxAge: COOKIE_SECONDS });
  }

  return {
    begin,

    use(request) {
      const session = current(request);
      return session && { id: session.id, personId: session.userId, ended: session.ended };
    },

    signInLink(baseUrl, { id } = personOf(roster.firstAdmin())) {
      return `${baseUrl}/sign-in?code=${signed(linkPurpose(id), Math.floor(Date.now() / 1000) + LINK_SECONDS)}.${id}`;
    },

    async signIn(request, code) {
      const person = personOfLink(code);
      if (!person) {
        const message = 'This sign-in link was revoked, is wrong or has expired. "deskhand login" prints a new one.';
        throw callers.failure(request, "bad_link", message);
      }
      return current(request)?.userId === person.id ? undefined : begin(request, person, "link");
    },

    clear: () => serialize(cookieName, "", { ...callers.cookieOptions(), maxAge: 0 }),
  };
}
