import { createHash, randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { json, text } from "node:stream/consumers";
import { sendJson } from "../../web/testing/loopback.ts";

const random = () => randomBytes(16).toString("hex");

/** A strict OAuth server that consents at once: PKCE, registered callbacks, and codes and refresh tokens good once. */
export function createSignInServer() {
  const codes = new Map<string, URLSearchParams>();
  const state = {
    /** From a client's id to its callback. */
    clients: new Map<string, string>(),
    live: new Set<string>(),
    refreshTokens: new Set<string>(),
    /** Every token so far. */
    issued: [] as string[],
    renewals: 0,
    seconds: 3600,
    isDown: false,
    /** It gives a refresh token only for the scope `offline_access`. */
    wantsOffline: false,
    /** What the last client to register said of itself. */
    registered: {} as Record<string, unknown>,
    /** Replaces parts of its metadata. */
    metadata: {} as Record<string, unknown>,
    serve,
  };

  function isGranted(form: URLSearchParams): boolean {
    if (form.get("grant_type") === "refresh_token") {
      state.renewals += 1;
      return state.refreshTokens.delete(form.get("refresh_token") ?? "");
    }
    const asked = codes.get(form.get("code") ?? "");
    codes.delete(form.get("code") ?? "");
    const proof = createHash("sha256")
      .update(`${form.get("code_verifier")}`)
      .digest("base64url");
    return asked?.get("code_challenge") === proof && asked.get("redirect_uri") === form.get("redirect_uri");
  }

  async function serve(url: URL, request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { origin, pathname, searchParams: query } = url;
    if (state.isDown) return response.writeHead(503).end();
    if (pathname === "/about")
      return sendJson(response, 200, { resource: `${origin}${query.get("of")}`, authorization_servers: [origin] });
    if (pathname === "/.well-known/oauth-authorization-server") {
      return sendJson(response, 200, {
        issuer: origin,
        authorization_endpoint: `${origin}/consent`,
        token_endpoint: `${origin}/tokens`,
        registration_endpoint: `${origin}/clients`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        ...state.metadata,
      });
    }
    if (pathname === "/clients") {
      const client = { ...((await json(request)) as { redirect_uris: string[] }), client_id: random() };
      state.registered = client;
      state.clients.set(client.client_id, client.redirect_uris[0] ?? "");
      return sendJson(response, 201, client);
    }
    if (pathname === "/consent") {
      const callback = state.clients.get(query.get("client_id") ?? "");
      if (callback !== query.get("redirect_uri")) return response.writeHead(400).end("Unknown client");
      const code = random();
      codes.set(code, query);
      const back = new URLSearchParams({ code, state: query.get("state") ?? "", iss: origin });
      return response.writeHead(302, { location: `${callback}?${back}` }).end();
    }
    if (pathname !== "/tokens") return response.writeHead(404).end();
    const form = new URLSearchParams(await text(request));
    const scope = codes.get(form.get("code") ?? "")?.get("scope");
    if (!isGranted(form)) return sendJson(response, 400, { error: "invalid_grant" });
    const [access_token, refresh_token] = [random(), random()];
    state.live.add(access_token);
    state.refreshTokens.add(refresh_token);
    state.issued.push(access_token, refresh_token);
    const renewal =
      state.wantsOffline && form.has("code") && !scope?.includes("offline_access") ? {} : { refresh_token };
    return sendJson(response, 200, { access_token, ...renewal, token_type: "Bearer", expires_in: state.seconds });
  }
  return state;
}
