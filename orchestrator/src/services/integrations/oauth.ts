import { randomBytes } from "node:crypto";
import type { FetchLike } from "@modelcontextprotocol/client";
import {
  auth,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
} from "@modelcontextprotocol/sdk/client/auth.js";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import type { Grant, Held } from "./held.ts";
import { scopeFor } from "./scope.ts";

export interface Remote {
  url: string;
  fetch: FetchLike;
}
type Pending = NonNullable<Held["pending"]>;
type Options = Omit<Parameters<typeof auth>[1], "serverUrl" | "fetchFn">;

const Issuing = z.object({ authorization_response_iss_parameter_supported: z.literal(true) });

const STEP_MS = 30_000;
const SIGN_IN_MS = 15 * 60_000;

const stepsOf =
  ({ fetch }: Remote): FetchLike =>
  (url, init) =>
    fetch(url, { ...init, signal: AbortSignal.timeout(STEP_MS) });

/** Revision 2026-07-28 has a client say which it is, since OpenID servers refuse a web app's callback on loopback. */
const applicationOf = (redirectUrl: string) => ({
  application_type: /^(localhost|127\.0\.0\.1|\[::1\])$/.test(new URL(redirectUrl).hostname) ? "native" : "web",
});

/**
 * Runs the SDK's flow on a copy of a grant, so that the caller decides what is stored. It is the flow of the SDK's first
 * version: the second refuses a token endpoint on plain HTTP at a private address, which stored sign-ins may have.
 */
async function run(remote: Remote, from: Grant, options: Options, { state = "", verifier = "" } = {}) {
  const grant = { ...from };
  let address: URL | undefined;
  const provider: OAuthClientProvider = {
    redirectUrl: grant.redirectUrl,
    clientMetadata: {
      client_name: "Deskhand",
      redirect_uris: [grant.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
      ...applicationOf(grant.redirectUrl),
    },
    state: () => state,
    clientInformation: () => grant.client,
    saveClientInformation(client) {
      grant.client = client;
    },
    tokens: () => grant.tokens,
    saveTokens(tokens) {
      grant.tokens = tokens;
      grant.expiresAt = tokens.expires_in ? Date.now() + tokens.expires_in * 1000 : undefined;
    },
    discoveryState: () => grant.discovery,
    saveDiscoveryState(discovery) {
      grant.discovery = discovery;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(made) {
      verifier = made;
    },
    redirectToAuthorization(url) {
      address = url;
    },
    invalidateCredentials() {
      grant.tokens = undefined;
    },
  };
  await auth(provider, { ...options, serverUrl: remote.url, fetchFn: stepsOf(remote) });
  return { grant, address, verifier };
}

/** A server says where its OAuth metadata is, and which scope it wants, when it refuses a request. */
async function challengeOf({ url, fetch }: Remote): Promise<Options> {
  const answer = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
    signal: AbortSignal.timeout(STEP_MS),
  });
  await answer.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(answer);
  return { resourceMetadataUrl, scope };
}

/** Discovers the server's OAuth, registers if need be, and gives the address for the person's browser. */
export async function beginSignIn(
  remote: Remote,
  { access }: Held,
  { id, redirectUrl }: { id: string; redirectUrl: string },
): Promise<{ url: string; pending: Pending }> {
  if (access.kind !== "oauth") throw new UserError("not_oauth", "This integration does not use OAuth.");
  const client = access.clientId ? { client_id: access.clientId, client_secret: access.clientSecret } : undefined;
  const { resourceMetadataUrl, scope } = await challengeOf(remote);
  const found = await discoverOAuthServerInfo(remote.url, { resourceMetadataUrl, fetchFn: stepsOf(remote) });
  const discovery = { ...found, resourceMetadataUrl: resourceMetadataUrl?.href };
  const options = { scope: access.scope || scopeFor(scope, discovery) };
  const state = `${id}.${randomBytes(24).toString("base64url")}`;
  const { grant, address, verifier } = await run(remote, { redirectUrl, client, discovery }, options, { state });
  // A page navigates to it.
  if (!address || !/^https?:$/.test(address.protocol)) throw new Error("its sign-in address is not a web address");
  return { url: address.href, pending: { state, verifier, grant, until: Date.now() + SIGN_IN_MS } };
}

export async function finishSignIn(remote: Remote, pending: Pending, code: string, issuer?: string): Promise<Grant> {
  const metadata = pending.grant.discovery?.authorizationServerMetadata;
  const expected = metadata?.issuer;
  // RFC 9207: a code from one server must not be handed to another.
  if (issuer && expected && issuer !== expected) throw new Error("another server answered the sign-in");
  if (!issuer && Issuing.safeParse(metadata).success) throw new Error("the sign-in's answer does not say who gave it");
  return (await run(remote, pending.grant, { authorizationCode: code }, pending)).grant;
}

/** Gives the grant with new tokens, or with none if the server has ended it. An outage throws, and ends nothing. */
export async function refresh(remote: Remote, old: Grant): Promise<Grant> {
  if (!old.tokens?.refresh_token) return { ...old, tokens: undefined };
  const { grant, address } = await run(remote, old, {});
  if (address && grant.tokens) throw new Error("its sign-in server did not renew the token");
  return grant;
}
