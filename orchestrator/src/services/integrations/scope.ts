import type { OAuthDiscoveryState } from "@modelcontextprotocol/sdk/client/auth.js";

const OFFLINE = "offline_access";
/** These say who signs in, and open nothing. */
const IDENTITY = [OFFLINE, "openid", "profile", "email", "address", "phone"];

/** What to ask for when the owner has named no scope. Some servers give a refresh token only for `offline_access`. */
export function scopeFor(challenged: string | undefined, found: OAuthDiscoveryState): string | undefined {
  const wanted = challenged?.split(" ").filter(Boolean) ?? found.resourceMetadata?.scopes_supported ?? [];
  const offered = found.authorizationServerMetadata?.scopes_supported ?? [];
  // A request with no scope gets the server's default ones, which naming this one alone would give up.
  const mayAdd = offered.includes(OFFLINE) && (wanted.length > 0 || offered.every((each) => IDENTITY.includes(each)));
  return [...new Set(mayAdd ? [...wanted, OFFLINE] : wanted)].join(" ") || undefined;
}
