import { request as send } from "node:http";
import { connect, createServer } from "node:net";
import { AxeBuilder } from "@axe-core/playwright";
import { API_PREFIX, accessApi, auditApi, shareApi, sockets, tokenApi } from "@deskhand/protocol";
import { UPGRADE } from "./testing/doors.ts";
import { expect, test } from "./testing/fixtures.ts";

function status(url, { method = "GET", headers = {} } = {}) {
  return new Promise((resolve, reject) => {
    send(url, { method, headers, agent: false })
      .on("response", (response) => resolve(response.resume().statusCode))
      .on("upgrade", (response, socket) => resolve(socket.destroy() && response.statusCode))
      .on("error", reject)
      .end();
  });
}

/** Every door that is open to more or fewer kinds of credential than `owner`. Each takes a line here. */
const EXCEPTIONS = {
  root: [
    "POST /sign-in-links",
    "POST /people",
    "POST /users",
    "PATCH /users/{user}",
    "DELETE /users/{user}",
    "POST /users/{user}/invitations",
    "DELETE /users/{user}/identity",
    "PATCH /sign-on",
    "DELETE /sign-on",
    "POST /me/invitations",
    "POST /me/identity",
    "GET /sessions",
    "DELETE /sessions",
    "DELETE /sessions/{session}",
    "GET /tokens",
    "POST /tokens",
    "DELETE /tokens/{token}",
  ],
  viewer: [
    "GET /tasks/{task}/view",
    "GET /tasks/{task}/thread",
    "GET /tasks/{task}/screenshot",
    "SOCKET /tasks/{task}/view",
    "SOCKET /tasks/{task}/screen",
  ],
  public: [
    "POST /view",
    "POST /invitation",
    "POST /invitation/acceptance",
    "GET /sign-on/offer",
    "GET /sign-on/start",
    "GET /sign-on/callback",
    "GET /integrations/callback",
    "POST /hooks/{hook}",
  ],
};

test("every route and socket has an access rule, and keeps to it", async ({ startServer }) => {
  const server = await startServer({ DESKHAND_PROXY_HOPS: "1" });
  const bearer = (secret) => ({ authorization: `Bearer ${secret}` });
  const owner = bearer(server.token);
  const named = async (scope) =>
    bearer((await server.api.call(tokenApi.create, { body: { name: scope, scope } })).secret);
  const [full, metrics] = [await named("full"), await named("metrics")];
  const task = await server.startTask("Later", { start: false });
  const { url } = await server.api.call(shareApi.create, { task: task.id, body: {} });
  const viewer = bearer(new URL(url).hash.slice(1));

  const api = await (await fetch(`${server.url}${API_PREFIX}/openapi.json`, { headers: owner })).json();
  const doors = [
    { path: `${API_PREFIX}/openapi.json`, method: "GET", rule: "owner" },
    ...Object.entries(api.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, about]) => ({
        path,
        method: method.toUpperCase(),
        rule: about["x-access"],
      })),
    ),
    ...Object.entries(api["x-sockets"]).map(([path, about]) => ({ path, method: "SOCKET", rule: about["x-access"] })),
  ];
  const nameOf = ({ method, path }) => `${method} ${path.slice(API_PREFIX.length)}`;
  expect(doors.length).toBeGreaterThan(60);
  expect(Object.keys(api["x-sockets"])).toHaveLength(Object.keys(sockets).length);
  const exceptions = doors.filter(({ rule }) => rule !== "owner").map((door) => [nameOf(door), door.rule]);
  const listed = Object.entries(EXCEPTIONS).flatMap(([rule, names]) => names.map((name) => [name, rule]));
  expect(Object.fromEntries(exceptions)).toEqual(Object.fromEntries(listed));

  for (const [index, door] of doors.entries()) {
    const { path, method, rule } = door;
    // An address for each door keeps the wrong tokens under the limit on failures.
    const common = { "x-forwarded-for": `2001:db8::${index}`, ...(method === "SOCKET" && UPGRADE) };
    const knock = (headers, taskId = task.id) =>
      status(server.url + path.replace("{task}", taskId).replace(/\{\w+\}/g, "x"), {
        method: method === "SOCKET" ? "GET" : method,
        headers: { ...common, ...headers },
      });
    const strangers = [
      await knock({ ...owner, host: "rebound.example" }),
      await knock({ ...owner, origin: "http://localhost:1" }),
    ];
    expect(strangers, `${nameOf(door)}, from another Host and Origin`).toEqual([403, 403]);
    if (rule === "public") continue;
    const answers = {
      none: await knock({}),
      wrongToken: await knock(bearer("wrong")),
      metricsToken: await knock(metrics),
      linkToAnotherTask: await knock(viewer, "other"),
    };
    expect(answers, nameOf(door)).toEqual({ none: 401, wrongToken: 401, metricsToken: 403, linkToAnotherTask: 403 });
    // A task in the backlog has no screenshot.
    expect(rule === "viewer" ? [101, 200, 409] : [403], `${nameOf(door)}, by its task's link`).toContain(
      await knock(viewer),
    );
    if (method === "GET") expect(await status(server.url + path, { method: "HEAD" }), `HEAD ${path}`).toBe(401);
    if (rule === "root") expect(await knock(full), `${nameOf(door)}, by a named token`).toBe(403);
  }

  const scrape = (headers) => status(`${server.url}/metrics`, { headers });
  expect([await scrape({}), await scrape(viewer), await scrape({ ...metrics, host: "deskhand" })]).toEqual([
    401, 403, 200,
  ]);
  for (const probe of ["livez", "readyz", "healthz"]) expect(await status(`${server.url}/${probe}`)).toBe(200);

  await test.step("failed sign-ins are limited, and the owner at the same address is not", async () => {
    const answers = [];
    for (let tries = 0; tries < 11; tries++) answers.push(await status(`${server.url}/sign-in?code=9999999999.forged`));
    expect(answers).toEqual([...Array(10).fill(401), 429]);
    const guess = await fetch(`${server.url}${API_PREFIX}/tasks`, { headers: bearer("wrong") });
    expect([guess.status, Number(guess.headers.get("retry-after")) > 0]).toEqual([429, true]);
    expect(await status((await server.api.call(accessApi.link, {})).url)).toBe(302);
    const refusals = () => server.api.call(auditApi.list, { query: { action: "session.refuse" } });
    await expect.poll(refusals).toMatchObject({ entries: [{ actor: { kind: "stranger", address: "127.0.0.1" } }] });
  });
});

test("over SSH the server prints how to forward it, any forwarded port signs in, and Ctrl-C stops it", async ({
  startServer,
  page,
}) => {
  const server = await startServer({ SSH_CONNECTION: "192.0.2.1 50000 192.0.2.2 2222" });
  const port = Number(new URL(server.url).port);
  expect(server.url).toBe(`http://127.0.0.1:${port}`);
  expect(server.output).toMatch(new RegExp(`ssh -L ${port}:127.0.0.1:${port} -p 2222 \\S+@192.0.2.2`));

  const tunnel = createServer((near) => {
    const far = connect(port, "127.0.0.1").on("error", () => near.destroy());
    near
      .on("error", () => far.destroy())
      .pipe(far)
      .pipe(near);
  });
  await new Promise((resolve) => tunnel.listen(0, "127.0.0.1", resolve));
  const link = new URL(server.output.match(/http\S+sign-in\S+/)[0]);
  link.host = `localhost:${tunnel.address().port}`;
  expect((await page.goto(`${link.href}x`))?.status()).toBe(401);
  await expect(page.getByRole("main")).toContainText('wrong or has expired. "deskhand login" prints a new one.');
  expect((await new AxeBuilder({ page }).setLegacyMode().analyze()).violations).toEqual([]);
  expect(await (await fetch(`${link.href}x`)).json()).toMatchObject({ error: { code: "bad_link" } });
  await page.goto(link.href);
  await expect(page.getByRole("button", { name: "Try the demo" })).toBeVisible();
  tunnel.close();

  expect(await server.stop("SIGINT")).toBe(0);
  expect((await server.cli(["task", "list"])).stderr).toContain("No Deskhand server is running");
});
