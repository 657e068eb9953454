import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export interface Claims {
  name?: string;
  email?: string;
  email_verified?: boolean;
  groups?: string[];
}

/** The provider's own page loads a font from the internet. */
const FORM = `<!doctype html><html lang="en"><title>Provider</title>
<form method="post"><label>Account <input name="account"></label>
<button>Continue</button> <button name="deny" value="yes">Deny</button></form></html>`;

const newKey = () => ({
  ...generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" }),
  kid: randomUUID(),
});

/**
 * A real OpenID provider on loopback. Its page asks only for the subject of one of `accounts`. With `only`, it knows
 * just that way for a client to authenticate.
 */
export async function startSignOn(redirectUri: string, only?: "none" | "client_secret_basic") {
  const accounts: Record<string, Claims> = {};
  const client = { id: "deskhand", secret: `${randomUUID()}+%/:~` };
  let answer: RequestListener;
  let staleKeys: string | undefined;
  const server = createServer((request, response) => {
    if (staleKeys && request.url === "/jwks") response.setHeader("content-type", "application/json").end(staleKeys);
    else answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  // Another site than Deskhand's, as a real provider is.
  const issuer = `http://localhost:${port}`;

  async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method === "GET") return void response.setHeader("content-type", "text/html").end(FORM);
    const form = new URLSearchParams(await text(request));
    const denied = { error: "access_denied", error_description: "The user declined" };
    if (form.has("deny")) return provider.interactionFinished(request, response, denied);
    const accountId = form.get("account") ?? "";
    const grant = new provider.Grant({ accountId, clientId: client.id });
    grant.addOIDCScope("openid email profile groups");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  function useNewKey(): void {
    const provider = new Provider(issuer, {
      clients: [{ client_id: client.id, client_secret: client.secret, redirect_uris: [redirectUri] }],
      ...(only && { clientAuthMethods: [only], clientDefaults: { token_endpoint_auth_method: only } }),
      jwks: { keys: [newKey()] },
      cookies: { keys: [client.secret] },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    });
    const own = provider.callback();
    answer = (request, response) =>
      void (request.url?.startsWith("/interaction/") ? interact(provider, request, response) : own(request, response));
  }
  useNewKey();

  return {
    ...{ issuer, client, accounts },
    /** Signs with a new key from now on. Unless it is `published`, the old one is still all that is listed. */
    async rotateKey({ published = true } = {}): Promise<void> {
      staleKeys = published ? undefined : await (await fetch(`http://127.0.0.1:${port}/jwks`)).text();
      useNewKey();
    },
    async stop(): Promise<void> {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
