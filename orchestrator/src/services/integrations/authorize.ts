import type { FetchLike } from "@modelcontextprotocol/client";
import { UserError } from "../../base/errors.ts";
import { type Held, type Holder, headersOf, isSignedOut, withGrant } from "./held.ts";
import { type Remote, refresh } from "./oauth.ts";

const RENEW_AHEAD_MS = 30_000;

const remedies = {
  none: "The server wants a token or OAuth. Give it one",
  token: "The server refused the token. Replace it",
  oauth: "The sign-in is missing or has ended. Sign in",
};

const refused = ({ access }: Held) =>
  new UserError("integration_refused", `${remedies[access.kind]} in the project's Settings → Integrations.`, {
    status: 502,
  });

const isEnding = ({ grant }: Held) =>
  !!grant?.tokens?.refresh_token && (grant.expiresAt ?? Infinity) - Date.now() < RENEW_AHEAD_MS;

/** Adds the credential to each request to the MCP server, and renews an OAuth token that is ending or is refused. */
export function authorize(remote: Remote, holder: Holder): FetchLike {
  /** Of many calls that find the same token stale, only the first renews it. */
  const renew = (stale: Held) =>
    holder.change(async (held) => {
      const isSame = held.grant?.tokens?.access_token === stale.grant?.tokens?.access_token;
      return held.grant && isSame ? withGrant(held, await refresh(remote, held.grant)) : held;
    });

  return async (url, init) => {
    if (new URL(url).origin !== new URL(remote.url).origin) throw new Error("it named an address on another host");
    async function send(held: Held): Promise<Response | undefined> {
      if (isSignedOut(held)) throw refused(held);
      const headers = new Headers(init?.headers);
      for (const [name, value] of Object.entries(headersOf(held))) headers.set(name, value);
      const answer = await remote.fetch(url, { ...init, headers });
      return answer.status === 401 ? answer.body?.cancel().then(() => undefined) : answer;
    }
    const stored = await holder.read();
    // If that fails, the token may still have a moment to live.
    const held = isEnding(stored) ? await renew(stored).catch(() => stored) : stored;
    const answer = (await send(held)) ?? (held.access.kind === "oauth" ? await send(await renew(held)) : undefined);
    if (!answer) throw refused(held);
    return answer;
  };
}
