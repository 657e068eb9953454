import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { type Actor, previewBounds } from "@deskhand/protocol";
import { LRUCache } from "lru-cache";
import type { Target } from "./address.ts";

/** What a code stands for. */
export interface Invitation extends Target {
  origin: string;
  /** Deskhand's own origin, which alone may frame the preview. */
  home: string;
  path: string;
  actor: Actor;
  /** Aborts when the token that asked for it is revoked. */
  ended?: AbortSignal;
}

/** One browser's time in one preview. */
export interface Visit extends Invitation {
  framed: boolean;
  /** Whatever the visit opened must be closed when this aborts. */
  ended: AbortSignal;
}

/** Codes and cookies are kept in memory alone, so a restart of the server ends them. */
export interface Visits {
  invite(invitation: Invitation): string;
  /** Spends a code. `secret` is for the cookie. */
  begin(target: Target, code: string, framed: boolean): { visit: Visit; secret: string } | undefined;
  find(target: Target, secret: string): Visit | undefined;
  endAll(): void;
}

const MAX_CODES = 20_000;
const MAX_VISITS = 5000;

const newSecret = () => randomBytes(32).toString("base64url");
const admits = (held: Invitation, { taskId, port }: Target) =>
  held.taskId === taskId && held.port === port && !held.ended?.aborted;

export function createVisits(): Visits {
  const codes = new LRUCache<string, Invitation>({ max: MAX_CODES, ttl: previewBounds.codeMinutes * 60_000 });
  const visits = new LRUCache<string, { visit: Visit; end(): void }>({
    max: MAX_VISITS,
    ttl: previewBounds.visitHours * 3600_000,
    ttlAutopurge: true,
    dispose: ({ end }) => end(),
  });
  return {
    invite(invitation) {
      const code = newSecret();
      codes.set(code, invitation);
      return code;
    },
    begin(target, code, framed) {
      const invitation = codes.get(code);
      if (!invitation || !admits(invitation, target)) return undefined;
      codes.delete(code);
      const secret = newSecret();
      const over = new AbortController();
      // One listener for each open connection.
      setMaxListeners(0, over.signal);
      invitation.ended?.addEventListener("abort", () => visits.delete(secret), { signal: over.signal });
      const visit = { ...invitation, framed, ended: over.signal };
      visits.set(secret, { visit, end: () => over.abort() });
      return { visit, secret };
    },
    find(target, secret) {
      const visit = visits.get(secret)?.visit;
      return visit && admits(visit, target) ? visit : undefined;
    },
    endAll() {
      codes.clear();
      visits.clear();
    },
  };
}
