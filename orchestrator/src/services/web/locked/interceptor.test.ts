import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, type RequestOptions, request, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { buffer, text } from "node:stream/consumers";
import { connect } from "node:tls";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { type Network, systemNetwork } from "../../../base/egress/network.ts";
import { newId } from "../../../base/ids.ts";
import { repositories } from "../../../work/projects/tables.ts";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { forges } from "../../forges/tables.ts";
import { createAuthority } from "../../secrets/authority.ts";
import { makeAuthority } from "../../secrets/certificates.ts";
import { describeSecrets } from "../../secrets/prompt.ts";
import { createSecrets } from "../../secrets/secrets.ts";
import { serveHttps } from "../../secrets/testing/https-host.ts";
import { createWebGateway } from "../gateway/gateway.ts";
import { startGate } from "../network/gate.ts";
import { createTally } from "../network/tally.ts";
import { createWorld, noProxy, recordNotices, serve, serveGateway } from "../testing/world.ts";
import { agentOver } from "./far-end.ts";
import { createInterceptor } from "./interceptor.ts";

const world = await createWorld();
const secrets = createSecrets(world);
const authority = createAuthority(world);
const internet = await makeAuthority("The internet's");
const PUBLIC = "93.184.216.34";

type Answer = (request: IncomingMessage, response: ServerResponse) => unknown;
interface Setup {
  answer?: Answer;
  hosts?: string[];
  /** The name in the site's certificate, and who signed it. */
  name?: string;
  signer?: typeof internet;
}

const echo: Answer = async (asked, response) =>
  response.end(JSON.stringify([asked.url, asked.headers.authorization, await text(asked)]));

/** Whatever address the gateway dials, it gets a site on loopback: HTTPS for port 443, and plain for others. */
async function sandbox({
  answer = echo,
  hosts = ["api.example"],
  name = "api.example",
  signer = internet,
}: Setup = {}) {
  const value = `real+${randomBytes(12).toString("hex")}`;
  const site = await serveHttps(signer, name, answer);
  onTestFinished(site.close);
  const plain = await serve(answer);
  const network: Network = {
    resolve: async (host) => [host === "lan.example" ? "10.0.0.5" : PUBLIC],
    dial: (_addresses, port, signal) => systemNetwork.dial(["127.0.0.1"], (port === 443 ? site : plain).port, signal),
  };
  const caller = await world.addTask({ allowedHosts: ["api.example", "other.example", "lan.example"] });
  const { placeholder } = await secrets.set(caller.projectId, "TOKEN", { value, hosts });
  await secrets.grant({ id: caller.taskId, projectId: caller.projectId });
  const registries = { destinations: async () => [], read: async () => ({ certificates: internet.certificate }) };
  const settings = { privateHosts: ["lan.example:80"], proxy: noProxy };
  const common = { ...createRig(world.db), log: world.log, settings, registries };
  const [gate, tally] = [await startGate(common), createTally(common)];
  onTestFinished(() => tally.close().then(gate.close));
  const gateway = createWebGateway({
    ...common,
    ...recordNotices(),
    network,
    gate,
    tally,
    interceptor: createInterceptor({ ...world, secrets, authority, registries }),
  });
  const proxy = { host: "127.0.0.1", port: (await serveGateway(gateway, caller)).port, agent: false };
  const bearer = { authorization: `Bearer ${placeholder}` };

  async function ask(options: RequestOptions, body = "") {
    const [reply] = (await once(request(options).end(body), "response")) as [IncomingMessage];
    return { status: reply.statusCode, reply, body: (await buffer(reply)).toString("latin1") };
  }
  async function tunnel(host = "api.example", ca?: string, port = 443) {
    const asking = request({ ...proxy, method: "CONNECT", path: `${host}:${port}` }).end();
    const [reply, raw] = (await once(asking, "connect")) as [IncomingMessage, Socket];
    if (reply.statusCode !== 200) throw new Error(reply.statusMessage);
    const socket =
      port === 443 ? connect({ socket: raw, servername: host, ca: ca ?? (await authority.certificate()) }) : raw;
    const agent = agentOver(socket.on("error", () => {}));
    const send = (path: string, options: RequestOptions = {}, body = "") =>
      ask({ agent, host, path, headers: bearer, ...options }, body);
    return { socket, agent, send };
  }
  const whole = (path: string) => ask({ ...proxy, path, headers: { ...bearer, host: new URL(path).host } });
  return { tunnel, whole, site, plain, value, placeholder, bearer, caller };
}

test("the host gets the value, the sandbox gets the placeholder back, and one connection serves many requests", async () => {
  const { tunnel, site, value, placeholder } = await sandbox();
  const { send } = await tunnel();
  const first = await send(`/a?key=${placeholder}`, { method: "POST" }, placeholder);
  expect(JSON.parse(first.body)).toEqual([`/a?key=${placeholder}`, `Bearer ${placeholder}`, placeholder]);
  const basic = await send("/b", { headers: { authorization: `Basic ${btoa(`me:${placeholder}`)}` } });
  expect(basic.body).not.toContain(btoa(`me:${value}`).slice(4, 20));
  expect(site.seen.map(({ url, headers }) => [url, headers.host, headers.authorization])).toEqual([
    [`/a?key=${encodeURIComponent(value)}`, "api.example", `Bearer ${value}`],
    ["/b", "api.example", `Basic ${btoa(`me:${value}`)}`],
  ]);
});

test("TLS to another host is not ended, and neither it nor plain HTTP gets the value", async () => {
  const { tunnel, whole, site, plain, bearer } = await sandbox({ name: "other.example" });
  await (await tunnel("other.example", internet.certificate)).send("/");
  await whole("http://api.example/");
  expect([...site.seen, ...plain.seen].map(({ headers }) => headers)).toMatchObject([bearer, bearer]);
});

test("plain HTTP carries a secret only to a private address", async () => {
  const { tunnel, whole, plain, value, placeholder } = await sandbox({
    hosts: ["http://lan.example", "http://api.example"],
  });
  expect(await whole("http://api.example/")).toMatchObject({ status: 403, body: expect.stringContaining("HTTPS") });
  expect((await (await tunnel("api.example", "", 80)).send("/")).status).toBe(403);
  expect(plain.seen).toEqual([]);
  expect((await whole("http://lan.example/")).body).toContain(placeholder);
  expect((await (await tunnel("lan.example", "", 80)).send("/")).body).toContain(placeholder);
  expect(plain.seen.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${value}`, `Bearer ${value}`]);
});

test("a server that cannot prove its name gets nothing", async () => {
  for (const setup of [{ name: "other.example" }, { signer: await makeAuthority("A stranger's") }]) {
    const { tunnel, site } = await sandbox(setup);
    await expect(tunnel()).rejects.toThrow("certificate is not trusted");
    expect(site.seen).toEqual([]);
  }
});

test("a request that names another site, or whose reply could not be masked, is not sent", async () => {
  const { tunnel, site, bearer } = await sandbox();
  const refused: [string, RequestOptions, number][] = [
    ["/", { headers: { ...bearer, host: "other.example" } }, 421],
    ["https://other.example/", {}, 400],
    ["/", { method: "TRACE" }, 501],
    ["/", { headers: { ...bearer, connection: "upgrade", upgrade: "websocket" } }, 501],
  ];
  for (const [path, options, status] of refused)
    expect((await (await tunnel()).send(path, options)).status).toBe(status);
  expect(site.seen).toEqual([]);
});

test("the value is masked in the status line, in headers and in compressed bodies that come byte by byte", async () => {
  const coders = {
    gzip: gzipSync,
    deflate: deflateSync,
    br: brotliCompressSync,
    identity: Buffer.from,
    zstd: Buffer.from,
  };
  const { tunnel, site, placeholder, bearer, value } = await sandbox({
    answer({ url = "", headers }, response) {
      const coding = url.slice(1) as keyof typeof coders;
      const said = `${headers.authorization}`;
      response.writeHead(200, said, { "content-encoding": coding, "set-cookie": [said, "b=2"] });
      for (const byte of (coders[coding] as (text: string) => Buffer)(`<${said}>`)) response.write(Buffer.of(byte));
      response.end();
    },
  });
  const { send } = await tunnel();
  const masked = `Bearer ${placeholder}`;
  for (const coding of ["gzip", "deflate", "br", "identity"]) {
    const { reply, body } = await send(`/${coding}`, { headers: { ...bearer, range: "bytes=0-9" } });
    expect([reply.statusMessage, reply.headers["set-cookie"], body]).toEqual([masked, [masked, "b=2"], `<${masked}>`]);
  }
  expect(site.seen[0]?.headers.range).toBeUndefined();
  const unknown = await send("/zstd");
  expect([unknown.status, unknown.body.includes(value)]).toEqual([502, false]);
});

test("events stream as they come, large replies arrive whole, and a cut one is seen to be cut", async () => {
  const large = randomBytes(3_000_000);
  const { tunnel, site } = await sandbox({
    answer({ url }, response) {
      if (url === "/large") response.setHeader("connection", "close").end(large);
      else response.write("data: one\n\n");
    },
  });
  const first = await tunnel();
  const closed = once(first.socket, "close");
  expect((await first.send("/large")).body === large.toString("latin1")).toBe(true);
  await closed;

  const { agent } = await tunnel();
  const [events] = (await once(request({ agent, host: "api.example" }).end(), "response")) as [IncomingMessage];
  expect(String(await once(events, "data"))).toBe("data: one\n\n");
  site.close();
  await expect(text(events)).rejects.toThrow("aborted");
});

test("an idle tunnel ends with either side, and garbage in one harms nothing", async () => {
  const { tunnel, site } = await sandbox();
  const noisy = await tunnel();
  noisy.socket.write("\0\0 not HTTP\r\n\r\n");
  expect(await text(noisy.socket)).toContain("400");
  const [left, stayed] = [await tunnel(), await tunnel()];
  await left.send("/");
  await stayed.send("/");
  left.socket.destroy();
  await expect.poll(() => site.seen[0]?.socket.destroyed).toBe(true);
  site.close();
  await once(stayed.socket, "close");
});

test("a new value or a removal holds on an open connection, and a later secret waits for the next start", async () => {
  const { tunnel, site, caller, bearer } = await sandbox();
  expect(await describeSecrets(world.db, caller.taskId)).toContain("- TOKEN: api.example");
  const { send } = await tunnel();
  await secrets.set(caller.projectId, "TOKEN", { value: "a-second-value" });
  await send("/");
  await secrets.remove(caller.projectId, "TOKEN");
  await send("/");
  expect(site.seen.map(({ headers }) => headers)).toMatchObject([{ authorization: "Bearer a-second-value" }, bearer]);
  await secrets.set(caller.projectId, "LATER", { value: "a-third-value", hosts: ["api.example"] });
  expect(await describeSecrets(world.db, caller.taskId)).toBe("");
  expect((await (await tunnel("api.example", internet.certificate)).send("/")).status).toBe(200);
});

test("a secret cannot push to a repository's host, nor be a repository's credential, before or after", async () => {
  const { tunnel, site, caller, value } = await sandbox();
  const { projectId } = caller;
  const attach = (token: string) => {
    const credential = world.vault.seal(JSON.stringify({ kind: "token", token }));
    const fields = { url: "git@api.example:team/shop.git", baseBranch: "main", primary: false, credential };
    return world.db.insert(repositories).values({ id: newId(), name: newId(), projectId, ...fields });
  };
  await attach("the-repository-token");
  const forge = { name: "a.example", url: "https://a.example", account: "me" };
  await world.db.insert(forges).values({ ...forge, kind: "gitea", token: world.vault.seal("the-forge-token") });
  for (const given of [
    "the-forge-token",
    "the-repository-token",
    "Bearer the-repository-token",
    btoa("me:the-repository-token"),
    `Basic ${btoa("x:the-forge-token")}`,
    "https://me%3Athe-repository-token@a.example",
  ]) {
    await expect(secrets.set(projectId, "GH", { value: given, hosts: ["a.example"] })).rejects.toThrow("push rules");
  }
  const refusal = { status: 403, body: expect.stringContaining("push rules") };
  expect(await (await tunnel()).send("/team/shop.git/git-receive%2Dpack", { method: "POST" })).toMatchObject(refusal);
  await attach(value);
  expect(await (await tunnel()).send("/")).toMatchObject(refusal);
  expect(await secrets.list(projectId)).toMatchObject([{ problem: expect.stringContaining("push rules") }]);
  expect(site.seen).toEqual([]);
});

test("another project's maintainer cannot stop a secret, or spell it out, by their repository's token", async () => {
  const [{ projectId }, other] = [await world.addTask({}), await world.addTask({})];
  const values = ["github_pat_11ABCDEF", btoa("deploy:github_pat_11ABCDEF"), "eyJhbGciOiJIUzI1NiJ9.e30.c2lnbmVk"];
  for (const [index, value] of values.entries()) {
    await secrets.set(projectId, `KEY_${index}`, { value, hosts: ["a.example"] });
  }
  for (const token of ["github_pat_", "github_pat_1", "pat_11ABCDEF", "eyJhbGciOiJIUzI1NiJ9"]) {
    const credential = world.vault.seal(JSON.stringify({ kind: "token", token }));
    const place = { url: `https://b.example/${token}`, baseBranch: "main", primary: false };
    await world.db
      .insert(repositories)
      .values({ id: token, name: token, projectId: other.projectId, ...place, credential });
  }
  expect((await secrets.list(projectId)).map(({ problem }) => problem)).toEqual([null, null, null]);
});

test("a stored value cannot be pointed at a new host, or take a name that is in use", async () => {
  const { projectId } = await world.addTask({ variables: [{ name: "PLAIN", value: "" }] });
  const whole = { value: "a-long-value", hosts: ["a.example", "b.example"] };
  await secrets.set(projectId, "KEY", whole);
  await expect(secrets.set(projectId, "KEY", { hosts: ["c.example"] })).rejects.toThrow("enter its value again");
  expect(await secrets.set(projectId, "KEY", { hosts: ["B.example"] })).toMatchObject({ hosts: ["b.example"] });
  await expect(secrets.set(projectId, "PLAIN", whole)).rejects.toThrow("also a variable");
  await expect(secrets.set(projectId, "https_proxy", whole)).rejects.toThrow("for itself");
  await expect(secrets.set(projectId, "A-B", whole)).rejects.toThrow("only letters");
});
