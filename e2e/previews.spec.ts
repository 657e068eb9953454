import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { text } from "node:stream/consumers";
import { auditApi, previewApi, previewBounds } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { findChromium } from "./testing/chromium.ts";
import { expect, test } from "./testing/fixtures.ts";
import { ask, enter, linkTo, openPane, SHOP, startApp } from "./testing/previews.ts";
import { BIN } from "./testing/server.ts";

const chromium = findChromium();
const NAMES = "--host-resolver-rules=MAP *-*.lost.test ~NOTFOUND, MAP *.test 127.0.0.1";
test.use({ launchOptions: { ...chromium, args: [...chromium.args, NAMES] }, viewport: { width: 1280, height: 800 } });

const LONG = { tag: "@long" };
/** Answers with the hash of all that it was sent, once the caller has ended its half. */
const HASHER = `require("node:net").createServer({ allowHalfOpen: true }, (socket) =>
  socket.pipe(require("node:crypto").createHash("sha256").setEncoding("hex")).pipe(socket)).listen(7000, "0.0.0.0");`;
const SCRIPT = "node app.mjs 3000 127.0.0.1 &\nnode app.mjs 3001 :: &\nnode hasher.cjs &";
const FILES = { ...SHOP, "hasher.cjs": HASHER };

test(
  "an app works in the Preview pane and in a tab, and opening it wakes its sandbox",
  LONG,
  async ({ deskhand, page, context }, info) => {
    const task = await startApp(deskhand, FILES, SCRIPT);
    await task.settled();
    await task.say('@tool browser_open {"url": "http://localhost:3000"}');
    await expect.poll(() => task.sh("cat /tmp/requests || true")).toContain("Firefox");
    await linkTo(task, 7000);
    const listed: { port: number }[] = await deskhand.json("task", "ports", task.id);
    expect(
      listed.map(({ port }) => port),
      "None of desk's, Firefox's or the agent's",
    ).toEqual([3000, 3001, 7000]);

    const app = await openPane(page, task, 3000);
    await test.step("a form, a redirect, a cookie, a socket, events and an upload, in the frame", async () => {
      await app.getByRole("button", { name: "Sign in" }).click();
      await expect(app.getByText("Cookie: user=ada")).toBeVisible();
      const seen = await app.locator("body").evaluate(async () => {
        const first = (source: EventTarget) =>
          new Promise((resolve) =>
            source.addEventListener("message", (event) => resolve((event as MessageEvent).data)),
          );
        const body = new Uint8Array(20_000_000).fill(7);
        return [
          location.pathname,
          await first(new WebSocket(`ws://${location.host}/live`)),
          await first(new EventSource("/events")),
          await (await fetch("/upload", { method: "PUT", body })).text(),
        ];
      });
      const hash = createHash("sha256").update(Buffer.alloc(20_000_000, 7)).digest("hex");
      expect(seen).toEqual(["/account", "hello", "1", hash]);
    });

    await test.step("at desktop and phone size, on another port, and in a tab", async () => {
      await expectAccessible(page);
      await page.screenshot({ path: info.outputPath("desktop.png") });
      await page.getByRole("radio", { name: "Desktop" }).click();
      await expect.poll(() => app.locator("body").evaluate(() => innerWidth)).toBe(1280);
      await page.screenshot({ path: info.outputPath("desktop-size.png") });
      await page.getByRole("radio", { name: "Phone" }).click();
      await expect.poll(() => app.locator("body").evaluate(() => innerWidth)).toBe(390);
      await expect(app.getByText("Cookie: user=ada")).toBeVisible();
      await page.screenshot({ path: info.outputPath("phone-size.png") });
      await page.getByRole("combobox", { name: "Port" }).selectOption("3001");
      await expect(page.frameLocator("iframe").getByText("Shop on 3001")).toBeVisible();
      await page.setViewportSize({ width: 390, height: 800 });
      await page.screenshot({ path: info.outputPath("phone.png") });
      await page.setViewportSize({ width: 1280, height: 800 });
    });
    await page.getByRole("textbox", { name: "Path" }).fill("http://localhost:3001/basket?size=2");
    const [tab] = await Promise.all([
      context.waitForEvent("page"),
      page.getByRole("button", { name: "Open in a tab" }).click(),
    ]);
    await expect(tab).toHaveURL(/^http:\/\/3001-\w+\.localhost:\d+\/basket\?size=2$/);
    await tab.getByRole("button", { name: "Sign in" }).click();
    await expect(tab.getByText("Cookie: user=ada")).toBeVisible();

    await test.step("a reload wakes the sandbox, and a page's own request does not", async () => {
      await task.act("sleep");
      await task.until(({ sandbox }) => sandbox.state === "sleeping");
      await expect(page.getByText("Asleep", { exact: true }).first()).toBeVisible();
      expect(await tab.evaluate(async () => (await fetch("/poll")).status)).toBe(409);
      expect(await deskhand.json("task", "ports", task.id)).toHaveLength(3);
      expect((await task.show()).sandbox.state).toBe("sleeping");
      await tab.reload();
      await expect(tab.getByText("Cookie: user=ada")).toBeVisible();
    });

    await test.step("so does opening the pane", async () => {
      await page.goto(`${deskhand.url}/tasks/${task.id}/details`);
      await task.act("sleep");
      await task.until(({ sandbox }) => sandbox.state === "sleeping");
      await page.goto(`${deskhand.url}/tasks/${task.id}/preview?port=3000`);
      await expect(app.getByText("Shop on 3000")).toBeVisible();
    });
    const { entries } = await deskhand.api.call(auditApi.list, { query: { action: "preview", task: task.id } });
    expect(entries.map(({ text }) => text)).toContain("Opened the preview of port 3001.");
  },
);

test("task forward carries any TCP port, and bodies and connections are bounded", LONG, async ({ deskhand }) => {
  const task = await startApp(deskhand, FILES, SCRIPT);
  const { origin, cookie } = await enter(await linkTo(task, 3000));
  await linkTo(task, 7000);

  const args = [BIN, "task", "forward", task.id, "7000", "--local", "0", "--json"];
  const forwarding = spawn(process.execPath, args, { env: deskhand.env });
  try {
    const { local } = JSON.parse(String((await once(forwarding.stdout, "data"))[0]));
    for (const bytes of [randomBytes(30_000_000), Buffer.alloc(0)]) {
      const answer = await text(connect({ host: "127.0.0.1", port: local, allowHalfOpen: true }).end(bytes));
      expect(answer).toBe(createHash("sha256").update(bytes).digest("hex"));
    }
    const signedIn = (value: string) => `Cookie: deskhand_${deskhand.installationId}=${value}\r\n`;
    const masked = await text(connect({ host: "127.0.0.1", port: local, allowHalfOpen: true }).end(signedIn("1.ab")));
    expect(masked).toBe(createHash("sha256").update(signedIn("xxxx")).digest("hex"));
    const busy = await deskhand.cli(["task", "forward", task.id, "7000", "--local", String(local)]);
    expect(busy).toMatchObject({ code: 1, stderr: expect.stringContaining("Choose another with --local") });
  } finally {
    forwarding.kill();
  }
  expect((await deskhand.cli(["task", "forward", task.id, "http"])).stderr).toContain('"http" is not a port');

  // The model gateway's port listens, and is desk's.
  const own = await enter((await deskhand.api.call(previewApi.open, { task: task.id, body: { port: 4781 } })).url);
  expect(await ask(own.origin, { cookie: own.cookie })).toMatchObject({
    status: 502,
    body: expect.stringContaining("No program"),
  });
  const huge = { cookie, "content-length": previewBounds.bodyBytes + 1 };
  expect((await ask(`${origin}/upload`, huge, "PUT")).status).toBe(413);

  const { host, port } = new URL(origin);
  const headers = { host, cookie, connection: "upgrade", upgrade: "websocket" };
  const open: { destroy(): void }[] = [];
  const knock = () =>
    new Promise((resolve) =>
      request({ host: "127.0.0.1", port, headers, agent: false })
        .on("upgrade", (_, socket) => resolve(open.push(socket) && 101))
        .on("response", (answer) => resolve(answer.resume().statusCode))
        .end(),
    );
  const statuses = await Promise.all(Array.from({ length: previewBounds.connections + 5 }, knock));
  expect([open.length, statuses.filter((status) => status === 503).length]).toEqual([previewBounds.connections, 5]);
  for (const socket of open) socket.destroy();
  await expect.poll(async () => (await ask(origin, { cookie })).status).toBe(200);
});

test(
  "under a wildcard domain, a page reaches only the task's allowed hosts",
  LONG,
  async ({ startServer, browser }, info) => {
    const asked: string[] = [];
    const web = createServer(({ headers }, response) => response.end(String(asked.push(headers.host ?? ""))));
    await once(web.listen(0, "127.0.0.1"), "listening");
    const { port } = web.address() as AddressInfo;
    const server = await startServer({ DESKHAND_PREVIEW_DOMAIN: "*.Previews.test" });
    const task = await startApp(server, SHOP, SCRIPT, { allowedHosts: [`allowed.test:${port}`] });
    const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 } })).newPage();
    await page.goto(await linkTo(task, 3000));
    await expect(page).toHaveURL(`http://3000-${task.id}.previews.test:${new URL(server.url).port}/`);
    for (const name of ["allowed.test", "other.test", "127.0.0.1"])
      await page.evaluate((url) => fetch(url, { mode: "no-cors" }).then(String, String), `http://${name}:${port}`);
    expect(asked).toEqual([`allowed.test:${port}`]);
    web.close();

    await test.step("where the host name cannot work, the pane says so and gives task forward", async () => {
      const command = page.getByText(`deskhand task forward ${task.id} 3000`);
      await server.stop();
      server.env.DESKHAND_PREVIEW_DOMAIN = "lost.test";
      await openPane(page, Object.assign(task, { server: await server.start() }), 3000);
      await expect(page.getByText(`Deskhand did not answer at 3000-${task.id}.lost.test`)).toBeVisible();
      await expect(command).toBeVisible();

      await server.stop();
      const url = server.url.replace("127.0.0.1", "deskhand.test");
      Object.assign(server.env, { DESKHAND_PREVIEW_DOMAIN: "", DESKHAND_URL: url });
      await (await server.start()).signIn(page);
      await page.goto(`${url}/tasks/${task.id}/preview`);
      await expect(page.getByText("Set DESKHAND_PREVIEW_DOMAIN on the server")).toBeVisible();
      await expect(command).toBeVisible();
      await page.screenshot({ path: info.outputPath("unreachable.png") });
    });
    await page.context().close();
  },
);
