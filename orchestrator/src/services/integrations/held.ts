import type { IntegrationAccess } from "@deskhand/protocol";
import type { OAuthDiscoveryState } from "@modelcontextprotocol/sdk/client/auth.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";

/** What OAuth has yielded so far. */
export interface Grant {
  redirectUrl: string;
  discovery?: OAuthDiscoveryState;
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
  /** When the access token ends, in milliseconds. */
  expiresAt?: number;
}

/** All that the server holds for an integration, and shows to nobody. */
export interface Held {
  access: IntegrationAccess;
  grant?: Grant;
  /** A sign-in under way. It replaces `grant` only once it succeeds. */
  pending?: { state: string; verifier: string; until: number; grant: Grant };
  /** The last few tokens, which a server may still honour and repeat. */
  retired?: string[];
}

/** One integration's credential. */
export interface Holder {
  read(): Promise<Held>;
  /** One change at a time, each durable before the next: a refresh token may be good for a single use. */
  change(make: (held: Held) => Promise<Held>): Promise<Held>;
}

const MAX_RETIRED = 6;

const tokensOf = (grant: Grant | undefined) =>
  [grant?.tokens?.access_token, grant?.tokens?.refresh_token, grant?.tokens?.id_token].flatMap((token) => token || []);

export function withGrant(held: Held, grant: Grant): Held {
  const retired = [...new Set([...(held.retired ?? []), ...tokensOf(held.grant)])].slice(-MAX_RETIRED);
  return { ...held, grant, retired };
}

export function secretsOf({ access, grant, pending, retired = [] }: Held): string[] {
  const given = access.kind === "token" ? access.token : access.kind === "oauth" ? access.clientSecret : undefined;
  const clients = [grant?.client?.client_secret, pending?.grant.client?.client_secret];
  return [given, ...clients, ...tokensOf(grant), ...retired].flatMap((secret) => secret || []);
}

export const isSignedOut = ({ access, grant }: Held): boolean => access.kind === "oauth" && !grant?.tokens;

export function headersOf({ access, grant }: Held): Record<string, string> {
  if (access.kind === "token" && access.header) return { [access.header]: access.token };
  const token = access.kind === "token" ? access.token : grant?.tokens?.access_token;
  return token ? { authorization: `Bearer ${token}` } : {};
}
