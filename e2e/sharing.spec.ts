import { once } from "node:events";
import { API_PREFIX, createClient, projectApi, shareApi, sockets, taskApi } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { watchPolicy } from "./testing/policy.ts";
import { openSocket, openWith } from "./testing/raw-viewer.ts";

const codeOf = (url) => new URL(url).hash.slice(1);

test("a view-only link shows one task live, takes no input, and ends when revoked", async ({
  deskhand,
  page,
  browser,
}, info) => {
  const project = await deskhand.addProject();
  const other = await deskhand.startTask("The other task's secret", { project, start: false });
  const task = await deskhand.startTask("$ echo first-step", { project });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}`);
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Share…" }).click();
  await page.getByRole("button", { name: "Make a link" }).click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();

  const context = await browser.newContext();
  const violations = await watchPolicy(context);
  const guest = await context.newPage();
  const refused = [];
  guest.on("response", (response) => response.status() === 403 && refused.push(response.url()));
  await guest.goto(link);
  await expect(guest.getByRole("img", { name: "Live desktop" })).toBeVisible();
  const events = await openWith(deskhand, codeOf(link), sockets.view, { task: task.id });

  await test.step("it follows its own task, and no other", async () => {
    events.peer.send(JSON.stringify({ type: "follow", taskIds: [other.id, task.id] }));
    await task.settled();
    await deskhand.api.call(taskApi.update, { task: other.id, body: { title: "Still secret" } });
    await task.say('$ echo "second"-step');
    await expect(guest.getByRole("log")).toContainText('"second"-step');
    await task.settled();
    await expect.poll(() => events.heard.join()).toContain("second-step");
    expect(events.heard.join()).not.toMatch(new RegExp(`${other.id}|${project.id}|secret`));
    await expect(guest.getByRole("textbox")).toHaveCount(0);
    await guest.screenshot({ path: info.outputPath("view.png") });
    await page.screenshot({ path: info.outputPath("share.png") });
    await expectAccessible(guest);
    expect([...refused, ...violations]).toEqual([]);
    const ask = async (path) => (await context.request.get(`${deskhand.url}${API_PREFIX}${path}`)).status();
    expect([await ask(`/tasks/${other.id}/thread`), await ask("/tasks"), await ask(`/tasks/${task.id}/diff`)]).toEqual([
      401, 401, 403,
    ]);
  });

  await test.step("even the key of whoever has control moves nothing", async () => {
    const control = openSocket(task, sockets.control);
    const { key } = JSON.parse(String((await once(control, "message"))[0]));
    const moveTo = async (secret, x) => {
      const { peer } = await openWith(deskhand, secret, sockets.screen, { task: task.id });
      const heard = once(peer, "message");
      peer.send(JSON.stringify({ key }));
      // The handshake, a move of the pointer, and a request whose answer shows that the move was dealt with.
      peer.send(
        Buffer.from([...Buffer.from("RFB 003.008\n"), 1, 1, 5, 0, 0, x, 0, 50, 3, 0, 0, 0, 0, 0, 0, 99, 0, 99]),
      );
      let bytes = 0;
      peer.on("message", (message) => {
        bytes += message.length;
      });
      await heard;
      await expect.poll(() => bytes).toBeGreaterThan(10_000);
      peer.close();
    };
    await moveTo(deskhand.token, 111);
    await moveTo(codeOf(link), 222);
    expect(await task.sh("xdotool getmouselocation")).toContain("x:111 y:50");
    control.close();
  });

  await test.step("revoking closes its sockets", async () => {
    const screen = await openWith(deskhand, codeOf(link), sockets.screen, { task: task.id });
    await page.getByRole("button", { name: /^Revoke link/ }).click();
    await Promise.all([screen.closed, events.closed]);
    await expect(guest.getByText("This link has ended")).toBeVisible();
    await guest.reload();
    await expect(guest.getByText("This link has ended")).toBeVisible();
    await context.close();
  });

  const log = await deskhand.json("audit", "--task", task.id);
  expect(log.map(({ action, actor }) => `${action} ${actor.kind}`).reverse()).toEqual([
    "share.create browser",
    "control.take owner_token",
    "terminal.exec owner_token",
    "share.revoke browser",
  ]);
});

test("tokens and links outlast a restart, end with their sockets, and are named in the audit log @long", async ({
  startServer,
  page,
}, info) => {
  const server = await startServer();
  const project = await server.addProject();
  const task = await server.startTask("Later", { project, start: false });
  await server.signIn(page);
  await page.goto(`${server.url}/settings`);
  await page.getByRole("button", { name: "New token" }).click();
  await page.getByRole("dialog").getByRole("textbox", { name: "Name" }).fill("ci <b>");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Make the token" }).click();
  const secret = await page.getByRole("textbox", { name: "Token" }).inputValue();
  await page.screenshot({ path: info.outputPath("token.png") });
  await page.getByRole("button", { name: "Done" }).click();
  expect((await server.cli(["token", "create", "ci <b>"])).stderr).toContain("already");

  const asCi = { env: { DESKHAND_URL: server.url, DESKHAND_TOKEN: secret } };
  const link = (await server.cli(["share", "create", task.id, "--expires", "7d"], asCi)).stdout.trim();
  const body = { credential: null };
  const ci = createClient({ url: server.url, token: secret });
  await ci.call(projectApi.updateRepository, { project: project.id, repository: project.repositories[0].id, body });
  await server.stop();
  await server.start();

  await test.step("a link closes its sockets when it expires", async () => {
    const { url } = await server.api.call(shareApi.create, { task: task.id, body: { seconds: 4 } });
    const { closed } = await openWith(server, codeOf(url), sockets.view, { task: task.id });
    expect(await closed).toBe("The link has expired.");
    await expect(server.api.call(shareApi.open, { body: { code: codeOf(url) } })).rejects.toThrow("expired");
  });

  await test.step("revoking a token closes its sockets, and those of its links", async () => {
    const events = await openWith(server, secret, sockets.events);
    const view = await openWith(server, codeOf(link), sockets.view, { task: task.id });
    await page.reload();
    await expect(page.getByRole("list", { name: "View-only links" })).toContainText("By ci <b>");
    await expect(page.getByRole("list", { name: "API tokens" })).toContainText("Used ");
    await page.screenshot({ path: info.outputPath("settings.png") });
    await expectAccessible(page);
    expect(JSON.stringify(await server.json("token", "list"))).not.toContain(secret);
    await server.json("token", "revoke", "ci <b>");
    expect([await events.closed, await view.closed]).toEqual(["The token was revoked.", "The token was revoked."]);
    expect((await server.cli(["task", "list"], asCi)).stderr).toContain("refused the token");
    await expect(page.getByText("There are no named tokens.")).toBeVisible();
    await expect(page.getByText("No link is in force.")).toBeVisible();
  });

  await test.step("the audit log outlives what it is about", async () => {
    await page.getByRole("link", { name: "Open the audit log" }).click();
    await expect(page.getByRole("row", { name: /repository.credential/ })).toContainText("ci <b> (token)");
    await server.api.call(taskApi.remove, { task: task.id });
    await expect(page.getByRole("row", { name: /task.delete/ })).toContainText(`${project.name} #1 Later`);
    await page.screenshot({ path: info.outputPath("audit.png") });
    await expectAccessible(page);
    await page.getByRole("searchbox").fill("TOKEN.");
    await expect(page.getByRole("row")).toHaveCount(3);
    expect((await server.cli(["audit", "--actor", "ci <b>"])).stdout).toMatch(/credential of shop.*\n.*share.create/);
  });

  await test.step("a script that finds its way into a page does not run", async () => {
    const tab = await page.context().browser().newPage();
    const violations = await watchPolicy(tab.context());
    await tab.goto(server.url);
    await tab.evaluate(() => {
      document.body.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
    });
    await expect.poll(() => violations).toEqual([expect.stringContaining("script-src-elem inline")]);
    expect(await tab.evaluate(() => "ran" in window)).toBe(false);
    await tab.close();
  });
});
