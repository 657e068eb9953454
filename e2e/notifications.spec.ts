import { accessApi, BUILT_IN_PROJECT, notificationApi, taskApi } from "@deskhand/protocol";
import { chromium, type Page } from "@playwright/test";
import { findChromium } from "./testing/chromium.ts";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { watchPolicy } from "./testing/policy.ts";
import { createSubscription, serveMail, serveReceiver } from "./testing/receivers.ts";

const TITLE = "Totals <!channel> <b>now</b> =?utf-8?q?x?=";

/** Subscribing would call the browser maker's service, so that is replaced. A tab's notifications are counted. */
const standIn = (subscription: object) => `
  PushManager.prototype.subscribe = async () => ({ ...${JSON.stringify(subscription)}, toJSON() { return this; }, unsubscribe() {} });
  PushManager.prototype.getSubscription = PushManager.prototype.subscribe;
  document.hasFocus = () => false;
  window.shownByTab = [];
  window.Notification = new Proxy(Notification, { construct: (_, [title]) => (shownByTab.push(title), {}) });`;

const shownByWorker = (page: Page) =>
  page.evaluate(async () => {
    const shown = await (await navigator.serviceWorker.ready).getNotifications();
    return shown.map(({ title, body, data }) => ({ title, body, path: data.path }));
  });

test(
  "a question and an answer reach mail, a chat and a closed app, once",
  { tag: "@long" },
  async ({ startServer }, info) => {
    const [receiver, smtp] = [await serveReceiver(), await serveMail()];
    const server = await startServer({
      ...{ DESKHAND_PRIVATE_HOSTS: receiver.host, DESKHAND_NOTIFY_SECONDS: "1" },
      ...{ DESKHAND_SMTP_URL: smtp.url, DESKHAND_MAIL_FROM: "Deskhand <deskhand@example.test>" },
    });
    const subscription = createSubscription(`${receiver.url}/push`);
    const { pushKey } = await server.api.call(notificationApi.show, {});
    const pushes = () => receiver.at("/push").map((posted) => subscription.open(posted, pushKey));
    const chats = () => receiver.at("/chat").map(({ body }): string => JSON.parse(body.toString()).text);
    const counts = () => [smtp.mails.length, chats().length, pushes().length];

    // A private window, which the usual fixture is, cannot install an app.
    const options = { ...findChromium(), permissions: ["notifications"], reducedMotion: "reduce" as const };
    const browser = await chromium.launchPersistentContext(info.outputPath("profile"), options);
    const violations = await watchPolicy(browser);
    await browser.addInitScript(standIn(subscription.json));
    const page = await browser.newPage();
    const devtools = await browser.newCDPSession(page);
    await server.signIn(page);

    await test.step("the pages can be installed", async () => {
      expect(await devtools.send("Page.getAppManifest")).toMatchObject({ errors: [] });
      expect(await devtools.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });
    });

    await test.step("each way is added, and takes a test", async () => {
      await page.goto(`${server.url}/needs`);
      await page.getByRole("switch", { name: "Notify me" }).click();
      await page.getByRole("link", { name: "push, mail or chat" }).click();
      await page.getByRole("button", { name: "Push to this browser" }).click();
      await expect(page.getByRole("list", { name: "Where you are notified" })).toContainText("This browser");
      await page.getByRole("button", { name: "Add mail" }).click();
      await page.getByLabel("Mail address").fill("ann@example.test");
      await page.keyboard.press("Enter");
      await expect(page.getByRole("listitem", { name: "ann@example.test" })).toBeVisible();
      expect((await server.cli(["notify", "add", "chat", "-"], { input: `${receiver.url}/chat\r\n` })).code).toBe(0);
      const tests = page.getByRole("button", { name: "Send a test" });
      await expect(tests).toHaveCount(3);
      await expectWellLaidOut(page, "notifications", { axe: true });
      for (const button of await tests.all()) await button.click();
      await expect.poll(counts).toEqual([1, 1, 1]);
    });

    const task = await server.startTask("@ask Round up? See https://evil.test @here", { title: TITLE });
    const link = `${server.url}/tasks/${task.id}`;

    await test.step("a question goes each way, as text, and the open tab does not repeat it", async () => {
      await expect.poll(counts, { timeout: 240_000 }).toEqual([2, 2, 2]);
      const { subject, html, text, recipients } = smtp.mails[1] ?? {};
      expect(recipients).toEqual(["ann@example.test"]);
      expect(subject?.replaceAll("\u200b", "")).toBe(`Question: ${TITLE}`);
      expect(html).toContain(`<a href="${link}">Question</a></b>: Totals &lt;!channel&gt; &lt;b&gt;now`);
      expect(text).toContain(link);
      expect(chats()[1]).toContain(`<${link}|Question>: Totals &lt;!channel&gt;`);
      expect(`${html} ${text} ${chats()[1]}`).not.toMatch(/evil\.test|@here/);
      await expect(page).toHaveTitle(/^\(1\)/);
      expect(await page.evaluate("shownByTab")).toEqual([]);
    });

    await test.step("the service worker shows it with the pages closed, and has cached nothing", async () => {
      const registered = new Promise<string>((resolve) =>
        devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
          for (const { scopeURL, registrationId } of registrations)
            if (scopeURL === `${server.url}/`) resolve(registrationId);
        }),
      );
      await page.goto("about:blank");
      await devtools.send("ServiceWorker.enable");
      const message = { origin: server.url, registrationId: await registered, data: pushes()[1] ?? "" };
      await devtools.send("ServiceWorker.stopAllWorkers");
      await devtools.send("ServiceWorker.deliverPushMessage", message);
      await page.goto(link);
      await expect
        .poll(() => shownByWorker(page))
        .toEqual([
          { title: `Question: ${TITLE}`, body: expect.stringContaining("Round up?"), path: `/tasks/${task.id}` },
        ]);
      expect(await page.evaluate(() => caches.keys())).toEqual([]);
    });

    await test.step("a kill repeats nothing, a browser that signs out gets no more, and a finished task is told", async () => {
      await page.evaluate((path) => fetch(path, { method: "DELETE" }), `/api/v1${accessApi.signOut.path}`);
      await server.stop("SIGKILL");
      await server.start();
      const body = { prompt: "@say It is 42.", title: "Add it up", provider: "scripted" };
      await server.api.call(taskApi.create, { project: BUILT_IN_PROJECT.id, body });
      await expect.poll(counts, { timeout: 240_000 }).toEqual([3, 3, 2]);
      expect(smtp.mails[2]).toMatchObject({
        subject: "Finished: Add it up",
        text: expect.stringContaining("It is 42."),
      });
      expect((await server.json("notify", "list")).channels).toMatchObject([{ kind: "mail" }, { kind: "chat" }]);
    });

    await test.step("push starts again at the next sign-in", async () => {
      await server.signIn(page);
      const kinds = async () => (await server.api.call(notificationApi.show, {})).channels.map(({ kind }) => kind);
      await expect.poll(kinds).toEqual(["mail", "chat", "push"]);
    });

    expect(violations).toEqual([]);
    await Promise.all([browser.close(), receiver.close(), smtp.close()]);
  },
);
