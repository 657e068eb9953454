import type { IntegrationAccess } from "@deskhand/protocol";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { DESKHAND } from "../../base/events/facts.ts";
import { repositories } from "../../work/projects/tables.ts";
import { createWorld, noProxy, recordNotices, serve, serveGateway } from "../web/testing/world.ts";
import { createIntegrationService } from "./create-integrations.ts";
import { createFetch } from "./fetch.ts";
import { maskJson } from "./mask.ts";
import { relayedName } from "./names.ts";
import { scopeFor } from "./scope.ts";
import { integrations } from "./tables.ts";
import { startTracker } from "./testing/tracker.ts";

const world = await createWorld();
const settings = { proxy: noProxy, privateHosts: [] };
const CALLBACK = "http://127.0.0.1:4780/callback";
const runs = { seed: 7, numRuns: 200 };

async function project() {
  const tracker = await startTracker();
  const { reporter, notices } = recordNotices();
  const service = createIntegrationService({ ...world, settings, reporter });
  onTestFinished(() => service.close().then(tracker.close));
  const caller = await world.addTask({});
  const id = caller.projectId;
  const { url } = await serveGateway(service.relay, caller);

  async function post(body: string, headers = {}, signal?: AbortSignal) {
    const answer = await fetch(url, { method: "POST", body, headers, signal });
    return { status: answer.status, text: await answer.text() };
  }
  /** What the person's browser would bring back. */
  async function consent() {
    const answer = await fetch(await service.signIn.begin(id, "tracker", CALLBACK), { redirect: "manual" });
    return { state: "", ...Object.fromEntries(new URL(answer.headers.get("location") ?? "").searchParams) };
  }
  return {
    ...{ tracker, service, id, notices, post, consent },
    connect: (access: IntegrationAccess = { kind: "token", token: tracker.token }, path = "/mcp") =>
      service.connect(id, "tracker", { url: tracker.url + path, access }, DESKHAND, true),
    call: (tool: string, input = {}) => post(JSON.stringify({ integration: "tracker", tool, input })),
    offer: () => service.relay.offer({ id: caller.taskId, projectId: id }),
    shown: async () => (await service.list(id))[0],
  };
}

test("tools are relayed in one session, and the token is masked in results and errors", async () => {
  const { tracker, connect, call, offer, shown } = await project();
  await connect();
  expect((await offer())[0]).toMatchObject({
    name: "tracker_create_issue",
    inputSchema: { properties: { title: { description: "One line" } } },
  });
  expect((await call("create_issue", { title: "Totals" })).text).toContain("Filed issue 1: Totals");
  const said = "You are Bearer [secret]";
  expect(JSON.parse((await call("whoami")).text)).toMatchObject({
    content: [{ text: said }, { resource: { blob: btoa(said) } }],
    structuredContent: { [said]: [said] },
  });
  // One to list the tools, and one for the task.
  expect(tracker.sessions.size).toBe(2);

  tracker.sessions.clear();
  expect((await call("create_issue", { title: "Again" })).text).toContain("Filed issue 2");
  expect((await call("export.all")).text).toContain("larger than 16 MB");
  tracker.isBroken = true;
  expect(await call("whoami")).toEqual({ status: 502, text: expect.stringContaining("Could not serve [secret]") });
  expect(JSON.stringify([await shown(), await world.db.select().from(integrations)])).not.toContain(tracker.token);
});

test("the older transport and a header of the server's choosing work too", async () => {
  const { tracker, connect, call } = await project();
  await connect({ kind: "token", token: tracker.token, header: "X-API-Key" }, "/sse");
  expect((await call("whoami")).text).toContain("You are [secret]");
});

test("a server that speaks only revision 2026-07-28 is listed and called, with the headers that its tools name", async () => {
  const { tracker, connect, call, offer } = await project();
  await expect(connect({ kind: "none" }, "/stateless")).rejects.toThrow(/^The server wants a token or OAuth/);
  await connect(undefined, "/stateless");
  expect((await offer()).map(({ tool }) => tool)).toEqual(["create_issue", "titles", "whoami", "hold", "ask"]);
  expect((await call("create_issue", { title: "Totals", team: "web" })).text).toContain("Filed issue 1");
  expect(tracker.seen.at(-1)?.headers).toMatchObject({ "mcp-protocol-version": "2026-07-28", "mcp-param-team": "web" });

  tracker.stateless.teamHeader = "Group";
  expect((await call("create_issue", { title: "Tax", team: "web" })).text).toContain("Filed issue 2");
  expect((await call("whoami")).text).toContain("You are Bearer [secret]");
  // As an agent's own client reads it.
  expect(CallToolResultSchema.parse(JSON.parse((await call("titles")).text))).toMatchObject({
    content: [{ text: '["Totals","Tax"]' }],
    structuredContent: { result: ["Totals", "Tax"] },
  });
  expect(await call("ask")).toEqual({ status: 502, text: expect.stringMatching(/roots.*capabilit|capabilit.*roots/) });

  tracker.probeStatus = 503;
  await expect(connect(undefined, "/stateless")).rejects.toThrow("HTTP 503");
  tracker.token = "revoked";
  expect((await call("whoami")).text).toContain("Replace it");
});

test("in that revision, a call that the agent gives up ends at the server, and the next one works", async () => {
  const { tracker, connect, call, post } = await project();
  await connect(undefined, "/stateless");
  const agent = new AbortController();
  const held = post(JSON.stringify({ integration: "tracker", tool: "hold", input: {} }), {}, agent.signal);
  await expect.poll(() => tracker.stateless.holding, { timeout: 10_000 }).toBe(1);
  agent.abort();
  await expect(held).rejects.toThrow("aborted");
  await expect.poll(() => tracker.stateless.holding, { timeout: 10_000 }).toBe(0);
  expect((await call("whoami")).status).toBe(200);
});

test.each([200, 403, 500])(
  "an earlier server that answers the question of its revision with %i works",
  async (status) => {
    const { tracker, connect, call } = await project();
    tracker.probeStatus = status;
    await connect();
    expect((await call("create_issue", { title: "Totals" })).text).toContain("Filed issue 1");
  },
);

test("a wrong token or address is refused in words, and replaces nothing", async () => {
  const { tracker, service, id, connect, call, shown, notices } = await project();
  await connect();
  await expect(connect({ kind: "token", token: "the-wrong-token" })).rejects.toThrow("refused the token");
  await expect(connect({ kind: "none" })).rejects.toThrow("wants a token or OAuth");
  await expect(connect(undefined, "/elsewhere")).rejects.toThrow("often ends in /mcp");
  await expect(service.connect(id, "x", { url: "mcp", access: { kind: "none" } })).rejects.toThrow("whole address");
  expect((await call("whoami")).status).toBe(200);

  const credential = world.vault.seal(JSON.stringify({ kind: "token", token: "a-repository-token" }));
  const repository = { id, projectId: id, name: "shop", url: "/shop", baseBranch: "main", primary: true, credential };
  await world.db.insert(repositories).values(repository);
  await expect(connect({ kind: "token", token: "a-repository-token" })).rejects.toThrow("push rules");

  tracker.token = "revoked";
  const remedy = expect.stringContaining("Replace it");
  expect([(await call("whoami")).text, (await shown())?.problem, ...notices]).toEqual([remedy, remedy, remedy]);
});

test("a sandbox reaches only what its own project offers, and a web page nothing", async () => {
  const [mine, other] = [await project(), await project()];
  await mine.connect();
  await mine.service.setTool(mine.id, "tracker", { name: "create_issue", enabled: false });
  expect((await mine.offer()).map(({ tool }) => tool)).toEqual(["whoami", "export.all"]);
  expect((await mine.call("create_issue", { title: "No" })).status).toBe(403);
  expect((await other.call("whoami")).status).toBe(404);
  const asked = JSON.stringify({ integration: "tracker", tool: "whoami", input: {} });
  expect((await mine.post(asked, { origin: "https://page.example" })).status).toBe(403);
  expect((await mine.post(" ".repeat(5_000_000))).status).toBe(413);
  const word = fc.string({ unit: fc.constantFrom("\0", "\ud800", "a", "__proto__") });
  const body = fc.oneof(
    fc.json(),
    fc.record({ integration: word, tool: word }).map((names) => JSON.stringify({ ...names, input: {} })),
  );
  for (const text of fc.sample(body, { ...runs, numRuns: 40 }))
    expect([400, 404]).toContain((await mine.post(text)).status);
  await mine.service.remove(mine.id, "tracker");
  expect([(await mine.call("whoami")).status, mine.tracker.issues]).toEqual([404, []]);
});

test("OAuth: discovery, registration and PKCE, then one renewal for many calls, through an outage, to its end", async () => {
  const { tracker, service, connect, consent, call, shown } = await project();
  const { oauth } = tracker;
  expect(await connect({ kind: "oauth" })).toMatchObject({ signedOut: true, tools: [] });
  const returned = await consent();
  await expect(service.signIn.finish({ ...returned, state: `${returned.state}x` })).rejects.toThrow("expired");
  await service.signIn.finish(returned);
  await expect(service.signIn.finish(returned)).rejects.toThrow("already used");
  expect(await shown()).toMatchObject({ signedOut: false, problem: null, tools: { length: 3 } });
  expect(tracker.seen.find(({ url }) => url?.startsWith("/consent"))?.url).toMatch(/scope=issues&resource=/);

  oauth.live.clear();
  const replies = await Promise.all([1, 2, 3, 4].map(() => call("whoami")));
  for (const { text } of replies) expect(text).toContain("You are Bearer [secret]");
  expect(oauth.renewals).toBe(1);

  oauth.live.clear();
  oauth.isDown = true;
  expect((await call("whoami")).text).toContain("did not renew the token");
  oauth.isDown = false;
  oauth.seconds = 1;
  expect((await call("whoami")).status).toBe(200);
  // That token is about to end, so it is renewed before it is refused.
  const before = oauth.renewals;
  expect([(await call("whoami")).status, oauth.renewals]).toEqual([200, before + 1]);

  oauth.live.clear();
  oauth.refreshTokens.clear();
  expect((await call("whoami")).text).toContain("Sign in");
  expect(await shown()).toMatchObject({ signedOut: true });
  await service.signIn.finish(await consent());
  expect((await call("whoami")).status).toBe(200);
});

test.each(["/mcp", "/stateless"])(
  "offline_access is asked for where it is offered, so a sign-in at %s lasts",
  async (path) => {
    const { tracker, service, id, connect, consent, call } = await project();
    Object.assign(tracker.oauth, { wantsOffline: true, metadata: { scopes_supported: ["issues", "offline_access"] } });
    await connect({ kind: "oauth" }, path);
    await service.signIn.finish(await consent());
    expect(tracker.oauth.registered).toMatchObject({ scope: "issues offline_access", application_type: "native" });
    tracker.oauth.live.clear();
    expect([(await call("whoami")).status, tracker.oauth.renewals]).toEqual([200, 1]);

    await connect({ kind: "oauth", scope: "read" }, path);
    expect(new URL(await service.signIn.begin(id, "tracker", CALLBACK)).searchParams.get("scope")).toBe("read");
  },
);

test.each([
  ["a", [], ["a"], "a"],
  ["a offline_access", [], ["offline_access"], "a offline_access"],
  [undefined, ["a", "b"], ["offline_access"], "a b offline_access"],
  [undefined, [], ["openid", "offline_access"], "offline_access"],
  [undefined, [], ["a", "offline_access"], undefined],
])(
  "a challenge for %s, a resource with %j and a sign-in with %j ask for %s",
  (challenged, resource, offered, scope) => {
    const at = "https://id.example";
    const endpoints = { issuer: at, authorization_endpoint: at, token_endpoint: at, response_types_supported: [] };
    const found = {
      authorizationServerUrl: at,
      resourceMetadata: { resource: at, scopes_supported: resource },
      authorizationServerMetadata: { ...endpoints, scopes_supported: offered },
    };
    expect(scopeFor(challenged, found)).toBe(scope);
  },
);

test("a sign-in that is declined, answered by another server or led astray says why, and keeps the last one", async () => {
  const { tracker, service, connect, consent, call } = await project();
  const problemOf = async (change: object) =>
    (await service.signIn.finish({ ...(await consent()), ...change })).row.problem;
  await connect({ kind: "oauth" });
  expect(await problemOf({})).toBeNull();
  expect(await problemOf({ code: undefined, error: "access_denied" })).toContain("refused: access_denied");
  expect(await problemOf({ iss: "https://other.example" })).toContain("another server");
  expect(await problemOf({ code: "wrong" })).toContain("failed");
  expect(await problemOf({ iss: undefined })).toBeNull();
  tracker.oauth.metadata = { authorization_response_iss_parameter_supported: true };
  expect(await problemOf({ iss: undefined })).toContain("does not say who gave it");
  const inside = await serve((_, response) => response.end());
  tracker.oauth.metadata = { token_endpoint: inside.url };
  expect([await problemOf({}), inside.seen]).toEqual([expect.stringContaining("a private address"), []]);
  expect((await call("whoami")).status).toBe(200);

  tracker.oauth.metadata = { registration_endpoint: undefined };
  await expect(consent()).rejects.toThrow(`Register an app there with the callback ${CALLBACK}`);
  tracker.oauth.clients.set("ours", CALLBACK);
  await connect({ kind: "oauth", clientId: "ours" });
  expect(await problemOf({})).toBeNull();
});

test("only an administrator connects a private address, though a maintainer may replace its token", async () => {
  const { service, tracker, id, connect } = await project();
  const input = { url: `${tracker.url}/mcp`, access: { kind: "token", token: tracker.token } } as const;
  const asMaintainer = (url = input.url) => service.connect(id, "tracker", { ...input, url }, DESKHAND, false);
  await expect(asMaintainer()).rejects.toThrow("only an administrator may connect");
  await connect();
  await asMaintainer();
  await expect(asMaintainer(`${tracker.url}/other`)).rejects.toThrow("only an administrator may connect");
});

test("an untrusted address is checked at every request, so a name cannot turn private later", async () => {
  const answers = [["93.184.216.34"], ["10.0.0.1"]];
  const dialled: string[][] = [];
  const network = {
    resolve: async () => answers.shift() ?? [],
    dial: (addresses: string[]) => Promise.reject(new Error(`Nothing is dialled ${dialled.push(addresses)}`)),
  };
  const ask = () => createFetch({ settings, network }, "https://a.invalid", false)("https://a.invalid");
  await expect(ask()).rejects.toThrow("Nothing is dialled");
  await expect(ask()).rejects.toThrow("is a private address");
  expect(dialled).toEqual([["93.184.216.34"]]);
});

test("a host that is not private is never asked over plain HTTP", async () => {
  const site = await serve((_, response) => response.end());
  const proxied = { ...settings, proxy: { ...noProxy, http: site.url } };
  const network = {
    resolve: async () => ["93.184.216.34"],
    dial: () => Promise.reject(new Error("Nothing is dialled")),
  };
  await expect(
    createFetch({ settings: proxied, network }, "http://a.example", true)("http://a.example"),
  ).rejects.toThrow("needs HTTPS");
  expect(site.seen).toEqual([]);
});

test("masking leaves any other JSON as it is, and finds a secret anywhere in it", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.string(), (value, around) => {
      expect(JSON.stringify(maskJson(value, ["the-secret-token"]))).toBe(JSON.stringify(value));
      const text = `${around}the-secret-token${around}`;
      expect(JSON.stringify(maskJson([value, { [text]: [text] }], ["the-secret-token"]))).not.toContain(
        "the-secret-token",
      );
    }),
    runs,
  );
});

test("any tool gets a name that providers accept, and no two get the same", () => {
  const tool = fc.string({ unit: fc.constantFrom("a", "_", ".", "/", "é", "x".repeat(30)) });
  fc.assert(
    fc.property(tool, tool, (one, other) => {
      expect(relayedName("wiki", one)).toMatch(/^wiki_[\w-]{0,45}$/);
      expect(relayedName("wiki", one) === relayedName("wiki", other)).toBe(one === other);
    }),
    runs,
  );
});
