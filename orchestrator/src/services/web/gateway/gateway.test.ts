import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createWorld } from "../testing/world.ts";
import { MAX_CONNECTIONS } from "./gateway.ts";
import { PUBLIC, type Setup, startSandbox } from "./testing/sandbox.ts";

const { db } = await createWorld();
const sandbox = (setup: Setup) => startSandbox(db, { networkMode: "allowlist", ...setup });

test("an allowed host gets the request under its own name, without the connection's headers", async () => {
  const { ask, site } = await sandbox({ allowedHosts: ["docs.example"] });
  const headers = {
    host: "other.example",
    "proxy-authorization": "x",
    connection: "x-hop",
    "x-hop": "1",
    "x-end": "1",
  };
  const chunked = { method: "DELETE", headers: { ...headers, "transfer-encoding": "chunked" } };
  expect(await ask("http://DOCS.example/a?b=c", chunked, "body")).toEqual({ status: 200, body: "DELETE /a?b=c body" });
  expect(site.seen[0]?.headers).toMatchObject({ host: "docs.example", "x-end": "1" });
  expect(site.seen[0]?.rawHeaders.join()).not.toMatch(/proxy|x-hop/i);
});

test("a tunnel carries bytes both ways, and ends with the sandbox's side", async () => {
  const { tunnel, site, dialled } = await sandbox({ registries: [{ host: "npm.example", port: 443 }] });
  const first = await tunnel("npm.example:443");
  first.socket.write("GET /pkg HTTP/1.1\r\nHost: npm.example\r\nConnection: close\r\n\r\n");
  expect([await text(first.socket), dialled]).toEqual([expect.stringContaining("GET /pkg"), [`${PUBLIC}:443`]]);

  const far = once(site.server, "connection").then(([socket]) => once(socket, "close"));
  (await tunnel("npm.example:443")).socket.destroy();
  await far;
});

test("another host is refused before any look-up, said once in the thread, and passes once it is allowed", async () => {
  const { ask, tunnel, resolved, dialled, notices, changeSettings } = await sandbox({});
  const remedy = expect.stringMatching(/add evil\.example to the allowed hosts in the project's settings/);
  expect(await ask("http://evil.example/")).toEqual({ status: 403, body: remedy });
  expect(await tunnel("evil.example:443")).toMatchObject({ status: 403, reason: remedy });
  expect([resolved, dialled, notices]).toEqual([[], [], [remedy]]);

  await changeSettings({ allowedHosts: ["evil.example"] });
  expect((await ask("http://evil.example/")).status).toBe(200);
});

test("a flood of hosts does not flood the thread", async () => {
  const { ask, notices } = await sandbox({});
  for (let index = 0; index < 30; index++) await ask(`http://host${index}.example/`);
  expect([notices.length, notices.at(-1)]).toEqual([20, expect.stringContaining("Further refusals")]);
});

test("entries match by host, port and domain, and nothing wider", async () => {
  const allowedHosts = ["a.example", "b.example:8443", "*.c.example", " https://D.example/docs ", "*", "bad host"];
  const { tunnel } = await sandbox({ allowedHosts });
  const allowed = ["a.example:443", "A.example.:80", "b.example:8443", "x.y.c.example:443", "d.example:443"];
  const refused = [
    "a.example:8080",
    "x.a.example:443",
    "b.example:443",
    "c.example:443",
    "xc.example:443",
    "a.example.e:443",
  ];
  const passed: string[] = [];
  for (const authority of [...allowed, ...refused])
    if ((await tunnel(authority)).status === 200) passed.push(authority);
  expect(passed).toEqual(allowed);
});

test.each(["ask", "allowlist", "open"] as const)(
  "in %s mode, a private address is never dialled, however it is spelled",
  async (networkMode) => {
    const names = {
      "a.example": ["10.0.0.5"],
      "b.example": ["::ffff:169.254.1.1", "::1"],
      "c.example": ["10.0.0.5", PUBLIC],
    };
    const { ask, tunnel, dialled } = await sandbox({ allowedHosts: ["*.example", "127.0.0.1"], names, networkMode });
    for (const host of ["a.example", "b.example", "127.0.0.1", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"]) {
      expect(await ask(`http://${host}/`)).toEqual({
        status: 403,
        body: expect.stringContaining("DESKHAND_PRIVATE_HOSTS"),
      });
      expect((await tunnel(`${host}:443`)).status).toBe(403);
    }
    expect(dialled).toEqual([]);
    await ask("http://c.example/");
    expect(dialled).toEqual([`${PUBLIC}:80`]);
  },
);

test("a private registry is reachable on its own port, and a private host when both owner and operator list it", async () => {
  const inside = ["10.0.0.5"];
  const { tunnel } = await sandbox({
    registries: [{ host: "npm.corp", port: 4873 }],
    allowedHosts: ["npm.corp:9000", "wiki.corp", "git.corp:8080"],
    privateHosts: ["wiki.corp:8000", "10.0.0.5:8080", "vault.corp:443"],
    names: { "npm.corp": inside, "wiki.corp": inside, "git.corp": inside, "vault.corp": inside },
  });
  const asked = [
    "npm.corp:4873",
    "wiki.corp:8000",
    "git.corp:8080",
    "npm.corp:9000",
    "wiki.corp:443",
    "vault.corp:443",
  ];
  const answers = await Promise.all(asked.map(tunnel));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 403, 403, 403]);
});

test("the server's own proxy is used, with its password, except for NO_PROXY and never for a private address", async () => {
  const address = "http://me:p%40ss@proxy.corp:3128";
  const { ask, tunnel, site, dialled } = await sandbox({
    allowedHosts: ["*.example"],
    proxy: { http: address, https: address, none: "direct.example" },
    names: { "proxy.corp": ["10.0.0.1"], "outside.example": [], "inside.example": ["10.0.0.5"] },
  });
  const password = `Basic ${btoa("me:p@ss")}`;
  site.server.on("connect", ({ url, headers }, socket) => {
    const welcome = url === "outside.example:443" && headers["proxy-authorization"] === password;
    socket.end(`HTTP/1.1 ${welcome ? 200 : 407} Answer\r\n\r\n`);
  });
  expect((await ask("http://outside.example/a")).body).toBe("GET http://outside.example/a ");
  expect(site.seen[0]?.headers["proxy-authorization"]).toBe(password);
  expect((await tunnel("outside.example:443")).status).toBe(200);
  expect(await tunnel("other.example:443")).toMatchObject({
    status: 502,
    reason: expect.stringContaining("proxy answered 407"),
  });
  expect((await tunnel("inside.example:443")).status).toBe(403);
  expect((await ask("http://direct.example/a")).body).toBe("GET /a ");
  expect(dialled).toEqual([...Array(3).fill("10.0.0.1:3128"), `${PUBLIC}:80`]);
});

test("bad requests and dead hosts get a readable answer", async () => {
  const { ask, tunnel, site } = await sandbox({ allowedHosts: ["*.example"], names: { "gone.example": [] } });
  for (const path of ["/", "ftp://a.example/"]) expect((await ask(path)).status).toBe(400);
  expect((await tunnel("a.example")).status).toBe(400);
  expect(await ask("http://gone.example/")).toEqual({
    status: 502,
    body: expect.stringContaining("name was not found"),
  });
  expect(await ask("https://a.example/")).toEqual({
    status: 502,
    body: expect.stringContaining("does not speak HTTPS"),
  });
  await site.close();
  expect((await tunnel("a.example:443")).reason).toContain("nothing is listening");
});

test("a sandbox's connections are bounded, and a closed one makes room", async () => {
  const { tunnel } = await sandbox({ allowedHosts: ["a.example"] });
  const open = await Promise.all(Array.from({ length: MAX_CONNECTIONS }, () => tunnel("a.example:443")));
  expect(new Set(open.map(({ status }) => status))).toEqual(new Set([200]));
  expect((await tunnel("a.example:443")).status).toBe(503);
  open[0]?.socket.destroy();
  await expect.poll(async () => (await tunnel("a.example:443")).status).toBe(200);
});
