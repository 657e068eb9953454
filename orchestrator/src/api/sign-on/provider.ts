import * as oidc from "openid-client";
import { UserError } from "../../base/errors.ts";
import { createFetch, type Egress } from "../../services/integrations/fetch.ts";
import { type Profile, profileOf } from "./admission.ts";
import { explainFailure } from "./failures.ts";
import type { Connection } from "./store.ts";

/** What ties the provider's answer to the browser that asked. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

const TIMEOUT_SECONDS = 15;

/** Nothing is kept from one sign-in to the next, so a rotated key or a moved endpoint is known at once. */
async function discover(egress: Egress, { issuer, clientId, clientSecret }: Connection): Promise<oidc.Configuration> {
  const send = createFetch(egress, issuer, true);
  const authenticate: oidc.ClientAuth = (server, ...rest) => {
    if (!clientSecret) return oidc.None()(server, ...rest);
    const inBody = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (inBody ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(clientSecret)(server, ...rest);
  };
  return oidc.discovery(new URL(issuer), clientId, undefined, authenticate, {
    [oidc.customFetch]: (url, options) => send(url, options as RequestInit),
    timeout: TIMEOUT_SECONDS,
    // `send` allows plain HTTP only to a private address. The second has the token's signature checked.
    execute: [oidc.allowInsecureRequests, oidc.enableNonRepudiationChecks],
  });
}

/** Runs one exchange with the provider, and puts its failure in plain words. */
async function withProvider<T>(
  egress: Egress,
  connection: Connection,
  work: (found: oidc.Configuration) => Promise<T>,
) {
  const found = await discover(egress, connection).catch((error) => {
    throw explainFailure(error, connection, "discovery");
  });
  return work(found).catch((error) => {
    throw error instanceof UserError ? error : explainFailure(error, connection, "sign-in");
  });
}

/** Rejects unless there is a provider at the issuer's address. */
export const checkProvider = (egress: Egress, connection: Connection): Promise<void> =>
  withProvider(egress, connection, async () => {});

/** Where to send the browser. */
export function beginSignOn(egress: Egress, connection: Connection, redirectUri: string) {
  return withProvider(egress, connection, async (found): Promise<{ url: string; checks: Checks }> => {
    const checks = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
    // Some providers refuse a scope that they do not know.
    const hasGroups = connection.groups.length > 0 && found.serverMetadata().scopes_supported?.includes("groups");
    const url = oidc.buildAuthorizationUrl(found, {
      redirect_uri: redirectUri,
      scope: `openid email profile${hasGroups ? " groups" : ""}`,
      state: checks.state,
      nonce: checks.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(checks.verifier),
      code_challenge_method: "S256",
    });
    return { url: url.href, checks };
  });
}

/** `returned` is the redirect address, with the query that the browser came back with. */
export function finishSignOn(egress: Egress, connection: Connection, returned: URL, checks: Checks): Promise<Profile> {
  return withProvider(egress, connection, async (found) => {
    const tokens = await oidc.authorizationCodeGrant(found, returned, {
      expectedState: checks.state,
      expectedNonce: checks.nonce,
      pkceCodeVerifier: checks.verifier,
    });
    const claims = tokens.claims();
    if (!claims) throw new Error("it sent no ID token");
    // Many providers leave the address and the groups out of the token.
    const more = found.serverMetadata().userinfo_endpoint
      ? await oidc.fetchUserInfo(found, tokens.access_token, claims.sub)
      : {};
    return profileOf(claims, more, connection.groupsClaim);
  });
}
