import { once } from "node:events";
import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { tasks } from "../../../work/tasks/tables.ts";
import { startSandbox } from "../gateway/testing/sandbox.ts";
import { createWorld } from "../testing/world.ts";
import { MAX_PENDING } from "./cards.ts";
import { MAX_HELD, startGate } from "./gate.ts";
import { MAX_LISTED } from "./tally.ts";

const { db } = await createWorld();
const ignore = () => {};

test("nothing is looked up or sent before approval, one request after it, and nothing for a second task", async () => {
  const first = await startSandbox(db, {});
  const posting = first.ask("http://docs.example/a", { method: "POST" }, "body");
  await expect.poll(first.pending).toEqual(["docs.example"]);
  expect((await first.show()).needs).toEqual({ kind: "web", text: "The sandbox asks to reach docs.example." });
  expect([first.resolved, first.dialled]).toEqual([[], []]);

  await first.decide("task", "DOCS.example");
  expect(await posting).toEqual({ status: 200, body: "POST /a body" });
  expect(await first.thread()).toMatchObject([{ kind: "web", hosts: [{ host: "docs.example", decision: "task" }] }]);
  await expect
    .poll(first.hosts)
    .toMatchObject([{ standing: "task", connections: 1, sentBytes: expect.toSatisfy(Boolean) }]);

  const second = await first.addTask();
  const asking = second.tunnel("docs.example:443");
  await expect.poll(second.pending).toEqual(["docs.example"]);
  await second.decide("deny", "docs.example");
  expect(await asking).toMatchObject({ status: 403, reason: expect.stringContaining("a person denied it") });
  expect((await second.ask("http://docs.example:8080/")).body).toContain("a person denied it");
  expect([first.site.seen.length, first.dialled.length, await second.pending()]).toEqual([1, 1, []]);
});

test("a reviewer reaches what its task may, and asks nobody for more", async () => {
  const task = await startSandbox(db, {});
  await task.decide("task", "a.example");
  const reviewer = await task.addTask();
  await db.update(tasks).set({ reviewOf: task.caller.taskId }).where(eq(tasks.id, reviewer.caller.taskId));
  expect((await reviewer.ask("http://a.example/")).status).toBe(200);
  expect((await reviewer.ask("http://b.example/")).status).toBe(403);
  expect([await task.pending(), await reviewer.pending()]).toEqual([[], []]);
});

test("hosts asked for together make one card, and an answer covers only those that it names", async () => {
  const { ask, pending, thread, decide } = await startSandbox(db, {});
  const asking = ["a", "b", "b", "c"].map((name) => ask(`http://${name}.example/`));
  await expect.poll(pending).toEqual(["a.example", "b.example", "c.example"]);
  expect(await thread()).toHaveLength(1);
  await decide("task", "a.example", "b.example");
  expect(await pending()).toEqual(["c.example"]);

  asking.push(ask("http://d.example:8080/"));
  await expect.poll(thread).toHaveLength(2);
  expect(await decide("task", "d.example")).toEqual(["d.example:8080"]);
  await decide("deny", "c.example");
  expect((await Promise.all(asking)).map(({ status }) => status)).toEqual([200, 200, 200, 403, 200]);
});

test("a denial covers every port unless it names one, whatever was allowed or waiting", async () => {
  const { ask, pending, decide } = await startSandbox(db, { allowedHosts: ["a.example"] });
  const statuses = (...hosts: string[]) =>
    Promise.all(hosts.map(async (host) => (await ask(`http://${host}/`)).status));
  const waiting = statuses("a.example:8080");
  await expect.poll(pending).toEqual(["a.example:8080"]);
  await decide("task", "a.example:8081", "b.example");
  expect(await decide("deny", "a.example", "b.example:80")).toEqual(["a.example", "b.example:80"]);
  expect(await waiting).toEqual([403]);
  expect(await statuses("a.example", "a.example:8081", "b.example", "b.example:443")).toEqual([403, 403, 403, 200]);

  await decide("task", "a.example:8081");
  expect(await statuses("a.example", "a.example:8081")).toEqual([403, 200]);
});

test("allowing for the project releases its other tasks, and so does a change of mode", async () => {
  const first = await startSandbox(db, {});
  const second = await first.addTask();
  const [one, other] = ["a", "b"].map((name) => second.ask(`http://${name}.example/`));
  await expect.poll(second.pending).toHaveLength(2);
  await first.decide("project", "a.example");
  expect((await one)?.status).toBe(200);
  expect((await first.changeSettings({ networkMode: "allowlist" })).settings.allowedHosts).toEqual(["a.example"]);
  expect((await other)?.status).toBe(403);
  expect(await second.pending()).toEqual([]);
});

test.each([{ path: "http://a.example/" }, { method: "CONNECT", path: "a.example:443" }])(
  "a program that gave up on $path sends nothing, and the agent is woken to try again",
  async (options) => {
    const { send, pending, decide, thread, dialled, show, rig, caller } = await startSandbox(db, {});
    const asking = send(options).on("error", ignore).end();
    await expect.poll(pending).toEqual(["a.example"]);
    asking.destroy();
    await expect.poll(pending).toEqual(["a.example (given up)"]);

    await rig.workflow.sleep(caller.taskId);
    expect((await show()).needs?.kind).toBe("web");
    await decide("task", "a.example");
    await decide("task", "a.example");
    const told = { kind: "message", author: "deskhand", text: expect.stringMatching(/a\.example.*Try again/) };
    expect(await thread()).toMatchObject([{ kind: "web" }, told]);
    expect([dialled, await show()]).toMatchObject([[], { settled: false, needs: null }]);
  },
);

test("a hold has a deadline, and its card outlives it", async () => {
  const { ask, pending } = await startSandbox(db, { holdMs: 50 });
  expect(await ask("http://a.example/")).toEqual({ status: 403, body: expect.stringContaining("nobody has allowed") });
  await expect.poll(pending).toEqual(["a.example (given up)"]);
});

test("cards and decisions outlive the server", async () => {
  const { send, pending, decide, gate, common, caller } = await startSandbox(db, {});
  await decide("task", "b.example");
  send({ path: "http://a.example/" }).on("error", ignore).end();
  await expect.poll(pending).toEqual(["a.example"]);
  gate.close();

  const next = await startGate(common);
  expect(await pending()).toEqual(["a.example (given up)"]);
  expect((await next.policyOf(caller)).decisions).toEqual([{ host: "b.example", decision: "task" }]);
  await next.review(caller.taskId);
  next.close();
});

test("revoking cuts the open connections that it allowed, in every task, and no others", async () => {
  const first = await startSandbox(db, { allowedHosts: ["https://Shared.example/docs", "kept.example"] });
  const second = await first.addTask();
  await first.decide("task", "*.own.example");
  const tunnels = [
    first.tunnel("x.own.example:443"),
    second.tunnel("shared.example:443"),
    first.tunnel("kept.example:80"),
  ];
  const [own, shared, kept] = (await Promise.all(tunnels)).map(({ socket }) => socket.resume());
  const closed = [once(own, "close"), once(shared, "close")];

  expect(await first.revoke("*.own.example")).toMatchObject({ was: "task" });
  expect(await first.revoke("shared.example")).toMatchObject({ was: "project" });
  await Promise.all(closed);
  kept.write("GET / HTTP/1.1\r\nHost: kept.example\r\n\r\n");
  expect(String(await once(kept, "data"))).toContain("200 OK");
  expect(await first.hosts()).toContainEqual(expect.objectContaining({ host: "x.own.example", standing: "ask" }));
  await expect(first.revoke("shared.example")).rejects.toThrow("deny it");
});

test("the preset passes until it is switched off, a denial outweighs it, and it opens no private address", async () => {
  const { tunnel, decide, revoke, changeSettings } = await startSandbox(db, {
    networkMode: "allowlist",
    registries: [{ host: "npm.example", port: 443 }],
    names: { "quay.io": ["10.0.0.5"] },
  });
  const statuses = () =>
    Promise.all(["npm.example", "ghcr.io", "quay.io"].map(async (host) => (await tunnel(`${host}:443`)).status));
  expect(await statuses()).toEqual([200, 200, 403]);
  await decide("deny", "ghcr.io");
  expect(await statuses()).toEqual([200, 403, 403]);
  await revoke("ghcr.io");
  await changeSettings({ allowRegistries: false });
  expect(await statuses()).toEqual([403, 403, 403]);
});

test("a held request passes once the preset has gained its host, and another stays held", async () => {
  const registries: { host: string; port: number }[] = [];
  const { tunnel, pending, rig } = await startSandbox(db, { registries });
  const held = tunnel("go.example:443");
  tunnel("other.example:443").catch(ignore);
  await expect.poll(pending).toEqual(["go.example", "other.example"]);
  registries.push({ host: "go.example", port: 443 });
  rig.bus.publish({ type: "changed", topic: "network", id: null });
  expect([(await held).status, await pending()]).toEqual([200, ["other.example"]]);
});

test("bad decisions are refused with their cause", async () => {
  const { decide, hosts } = await startSandbox(db, { privateHosts: ["10.0.0.6:8080"] });
  await expect(decide("task", "a.example", "no host")).rejects.toThrow('"no host" is not a host');
  await expect(decide("project", "*")).rejects.toThrow("is not a host");
  await expect(decide("task", "10.0.0.5:8080")).rejects.toThrow("DESKHAND_PRIVATE_HOSTS");
  await expect(decide("task", "10.0.0.5")).rejects.toThrow("DESKHAND_PRIVATE_HOSTS");
  expect(await hosts()).toEqual([]);
  expect(await decide("task", "10.0.0.6")).toEqual(["10.0.0.6"]);
});

test("a flood is bounded in cards, held requests and history, and starves no allowed host", async () => {
  const { ask, send, pending, thread, hosts, tally, caller } = await startSandbox(db, { allowedHosts: ["ok.example"] });
  const statuses: unknown[] = [];
  for (let index = 0; index <= MAX_HELD; index++) {
    const asking = send({ path: `http://host${index % MAX_PENDING}.example/` }).on("error", ignore);
    asking.on("response", ({ statusCode }) => statuses.push(statusCode)).end();
  }
  await expect.poll(() => statuses).toEqual([403]);
  expect((await ask("http://more.example/")).body).toContain("too many hosts");
  expect((await ask("http://ok.example/")).status).toBe(200);
  expect([(await pending()).length, (await thread()).length]).toEqual([MAX_PENDING, 1]);

  await hosts();
  for (let index = 0; index < 2 * MAX_LISTED; index++) {
    tally.count(caller.taskId, { host: `refused${index}.example`, port: 443 }, { refusals: 1 });
  }
  const listed = (await hosts()).map(({ host }) => host);
  expect([listed.length, listed.includes("ok.example")]).toEqual([MAX_LISTED + MAX_PENDING, true]);
});
