import { once } from "node:events";
import { get } from "node:http";
import {
  createClient,
  fileApi,
  meApi,
  memberApi,
  networkApi,
  pathOf,
  previewApi,
  projectApi,
  scopes,
  shareApi,
  sockets,
  taskApi,
  tokenApi,
  userApi,
} from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { addPerson } from "./testing/people.ts";
import { ask, enter, linkTo, startApp } from "./testing/previews.ts";
import { openWith, RawViewer } from "./testing/raw-viewer.ts";

const LOST = "You no longer have access to this.";

test("each step down in a project ends at once what the role had opened @long", async ({ startServer }) => {
  const server = await startServer();
  const task = await startApp(server, { "index.html": "Shop" }, "python3 -m http.server 8000 &");
  const project = task.created.projectId;
  const here = { task: task.id };
  await linkTo(task, 8000);
  const max = await addPerson(server, "Max", { [project]: "maintainer" });
  const become = (role: string) => server.json("project", "member", "set", project, "max", role);

  const link = await max.api.call(shareApi.create, { ...here, body: {} });
  const code = new URL(link.url).hash.slice(1);
  const guest = await openWith(server, code, sockets.screen, here);
  const screen = await openWith(server, max.token, sockets.screen, here);
  const control = await openWith(server, max.token, sockets.control, here);
  const terminal = await openWith(server, max.token, sockets.terminal, here);
  const forwarded = await openWith(server, max.token, sockets.port, { ...here, port: 8000 });
  const newLink = async () => (await max.api.call(previewApi.open, { ...here, body: { port: 8000 } })).url;
  const { origin, cookie } = await enter(await newLink());
  const unspent = await newLink();
  const allow = (decision: "task" | "project") =>
    max.api.call(networkApi.decide, { ...here, body: { hosts: [`${decision}.example`], decision } });
  await allow("project");

  await test.step("a member has no view-only links, and decides on hosts only for a task", async () => {
    await become("member");
    expect(await guest.closed).toBe("The link was revoked.");
    await expect.poll(() => server.api.call(shareApi.list, {})).toEqual([]);
    await expect(allow("project")).rejects.toThrow("needs the role maintainer");
    const revoke = (host: string) => max.api.call(networkApi.revoke, { ...here, body: { host } });
    await expect(revoke("project.example")).rejects.toThrow("needs the role maintainer");
    await allow("task");
    await revoke("task.example");
    expect((await ask(origin, { cookie })).body).toBe("Shop");
    await task.until(({ control }) => control !== null);
  });

  await test.step("a viewer has no control, terminal, preview or port, and still watches", async () => {
    await become("viewer");
    expect(await Promise.all([control, terminal, forwarded].map(({ closed }) => closed))).toEqual([LOST, LOST, LOST]);
    expect([(await ask(origin, { cookie })).status, (await ask(unspent)).status]).toEqual([401, 401]);
    await task.until(({ control }) => control === null);
    expect(screen.peer.readyState).toBe(screen.peer.OPEN);
  });

  await test.step("a viewer moves nothing, even with the key of one who has control", async () => {
    const owner = await openWith(server, server.token, sockets.control, here);
    await expect.poll(() => owner.heard).toHaveLength(1);
    async function clickAs(token: string, x: number): Promise<string> {
      const viewer = await RawViewer.connect(task, server.url, token);
      viewer.set(JSON.parse(owner.heard[0] ?? ""));
      viewer.click(x, 5);
      await viewer.roundTrip();
      viewer.socket.close();
      return task.sh("xdotool getmouselocation");
    }
    expect(await clickAs(server.token, 123)).toContain("x:123 ");
    expect(await clickAs(max.token, 456)).toContain("x:123 ");
    owner.peer.close();
  });

  await test.step("with no role, the desktop and a download are cut off", async () => {
    const bytes = new Blob([Buffer.alloc(64 * 2 ** 20)]);
    const file = await server.api.call(fileApi.put, { scope: scopes.task(task.id), query: { path: "big" }, bytes });
    const headers = { authorization: `Bearer ${max.token}` };
    const [download] = await once(
      get(server.url + pathOf(fileApi.content, { file: file.id }), { headers }),
      "response",
    );
    await server.json("project", "member", "remove", project, "Max");
    expect(await screen.closed).toBe(LOST);
    await expect(download.toArray()).rejects.toThrow("aborted");
    await expect(max.api.call(taskApi.show, here)).rejects.toThrow("There is no task");
  });

  await test.step("the role's return brings no link back, before a restart or after", async () => {
    await become("maintainer");
    const watch = () => createClient({ url: server.url, token: code }).call(shareApi.task, here);
    await expect(watch()).rejects.toMatchObject({ status: 401 });
    await server.stop();
    await server.start();
    await expect(watch()).rejects.toMatchObject({ status: 401 });
    expect((await server.cli(["project", "member", "list", project])).stdout).toMatch(/^Max +maintainer$/m);
  });

  await test.step("one who gives up their own role is told that it is done", async () => {
    expect(await max.api.call(memberApi.remove, { project, person: max.id })).toEqual({ ok: true });
  });
});

test("a token is its person's, and ends with its project or its person @long", async ({ startServer }) => {
  const server = await startServer();
  const [shop, blog] = [await server.addProject(), await server.addProject()];
  const mel = await addPerson(server, "Mel", { [shop.id]: "member" });
  const create = (...args: string[]) => server.cli(["token", "create", "ci", ...args]);
  expect((await create("--user", "Mel", "--project", blog.name)).stderr).toContain("Mel has no role in");
  expect((await create("--user", "Mel", "--scope", "metrics")).stderr).toContain("Only an administrator");
  expect((await create("--user", "Nell")).stderr).toContain('There is no person "Nell"');
  await create();
  const token = (await create("--user", "Mel", "--project", shop.name, "--read-only")).stdout.trim();
  const api = createClient({ url: server.url, token });
  expect((await server.cli(["token", "list"])).stdout).toMatch(
    new RegExp(`^ci +Mel +\\w+ +read in ${shop.name} `, "m"),
  );
  await expect(api.call(taskApi.create, { project: shop.id, body: { prompt: "Go" } })).rejects.toThrow("may only read");

  await test.step("a person sees only their own, and makes none for another", async () => {
    const headers = { cookie: await mel.cookie(), "content-type": "application/json" };
    const url = server.url + pathOf(tokenApi.list);
    expect(await (await fetch(url, { headers })).json()).toMatchObject([{ name: "tests" }, { name: "ci" }]);
    const make = (body: object) =>
      fetch(url, { method: "POST", headers, body: JSON.stringify({ name: "a", ...body }) });
    expect([(await make({ user: "Owner" })).status, (await make({ project: blog.name })).status]).toEqual([403, 404]);
  });

  await test.step("a name that two people use revokes the caller's own", async () => {
    await server.json("token", "revoke", "ci");
    expect((await api.call(meApi.show, {})).person.name).toBe("Mel");
  });

  const events = await openWith(server, token, sockets.events);
  await server.api.call(projectApi.remove, { project: shop.id });
  expect(await events.closed).toBe("The project was deleted.");
  expect((await mel.api.call(meApi.show, {})).roles).not.toHaveProperty(shop.id);

  const last = await openWith(server, mel.token, sockets.events);
  await server.api.call(userApi.remove, { user: mel.id });
  expect(await last.closed).toBe(LOST);
  await expect(mel.api.call(meApi.show, {})).rejects.toMatchObject({ status: 401 });
  expect(await server.api.call(tokenApi.list, {})).toEqual([]);
});
