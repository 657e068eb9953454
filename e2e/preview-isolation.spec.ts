import { API_PREFIX, createClient, pathOf, previewApi, shareApi, tokenApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { ask, enter, linkTo, SHOP, startApp } from "./testing/previews.ts";

const SCRIPT = "node app.mjs 3000 127.0.0.1 &";

test("a preview is open to its visitor alone, and reaches nothing of Deskhand's", async ({ deskhand, browser }) => {
  const [task, other] = [await startApp(deskhand, SHOP, SCRIPT), await startApp(deskhand, SHOP, SCRIPT)];
  const [link, otherLink] = [await linkTo(task, 3000), await linkTo(other, 3000)];
  const [origin, otherOrigin] = [new URL(link).origin, new URL(otherLink).origin];
  // Without the content policy, so that what is refused here is refused by the server.
  const context = await browser.newContext({ bypassCSP: true });
  const [home, preview, otherPreview] = [await context.newPage(), await context.newPage(), await context.newPage()];
  await deskhand.signIn(home);
  await otherPreview.goto(otherLink);
  await preview.goto(link);
  await expect(preview.getByText("Cookie: nobody")).toBeVisible();

  await test.step("its page reads no cookie of Deskhand's, and cannot call the API", async () => {
    expect(await preview.evaluate(() => document.cookie)).toBe("");
    await preview.evaluate('document.cookie = "planted=1; Domain=localhost"');
    expect(await context.cookies("http://localhost")).toEqual([]);
    const api = `${deskhand.url}${API_PREFIX}`;
    for (const [url, method, status] of [
      [`${api}/tasks`, "GET", 401],
      [`${api}/tasks/${task.id}/stop`, "POST", 403],
      [`${otherOrigin}/by-fetch`, "GET", 401],
    ] as const) {
      const seen = await context.newCDPSession(preview);
      await seen.send("Network.enable");
      const answered = new Promise((resolve) =>
        seen.on("Network.responseReceivedExtraInfo", ({ statusCode }) => resolve(statusCode)),
      );
      await preview.evaluate(
        ([url, method]) => fetch(url, { method, mode: "no-cors", credentials: "include" }).then(String, String),
        [url, method] as const,
      );
      expect(await answered, url).toBe(status);
      await seen.detach();
    }
    const own = await preview.evaluate(async (path) => (await fetch(path)).text(), `${API_PREFIX}/tasks`);
    expect(own).toContain("Shop on 3000");
    await expect(preview.evaluate(() => navigator.serviceWorker.register("/worker.js"))).rejects.toThrow(/403/);
  });

  await test.step("nor can it open another task's preview, to which the browser is signed in", async () => {
    await preview.evaluate((url) => location.assign(url), `${otherOrigin}/by-link`);
    await expect(preview.getByText("Another site asked for this preview")).toBeVisible();
    expect(await other.sh("cat /tmp/requests")).not.toContain("/by-");
    await preview.goto(origin);
  });

  const { cookie } = await enter(await linkTo(task, 3000));
  await test.step("a stranger, a spent link, a token and another preview's cookie get nothing", async () => {
    const bearer = { authorization: `Bearer ${deskhand.token}` };
    const answers = [
      await ask(`${origin}/refused`),
      await ask(link),
      await ask(`${origin}/refused`, bearer),
      await ask(`${origin}/refused`, { connection: "upgrade", upgrade: "websocket" }),
      await ask(`${otherOrigin}/refused`, { cookie }),
      await ask(`${origin.replace("3000-", "3001-")}/refused`, { cookie }),
      await ask((await linkTo(task, 3000)).replace(origin, otherOrigin)),
    ];
    expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 401));
    expect((await ask(`${origin}/refused`, { cookie, origin: otherOrigin }, "POST")).status).toBe(403);
    expect((await ask(`${deskhand.url}${API_PREFIX}/tasks`, { cookie })).status).toBe(401);
    expect(await task.sh("cat /tmp/requests")).not.toContain("/refused");
  });

  await test.step("no credential reaches the sandbox, even one that is sent to the preview", async () => {
    const cookies = await context.cookies();
    const all = [...cookies.map(({ name, value }) => `${name}=${value}`), cookie, "theme=dark"].join("; ");
    const { body } = await ask(origin, { cookie: all, authorization: `Bearer ${deskhand.token}` });
    expect(body).toContain("Cookie: theme=dark<");
    const requests = await task.sh("cat /tmp/requests");
    expect(cookies).toHaveLength(3);
    for (const secret of [...cookies.map(({ value }) => value), deskhand.token, "code=", "deskhand"])
      expect(requests).not.toContain(secret);
  });

  await test.step("a view-only link gets none, and a token's preview ends with the token", async () => {
    const share = await deskhand.api.call(shareApi.create, { task: task.id, body: {} });
    const viewer = createClient({ url: deskhand.url, token: new URL(share.url).hash.slice(1) });
    await expect(viewer.call(previewApi.list, { task: task.id })).rejects.toMatchObject({ status: 403 });
    const input = { task: task.id, body: { port: 3000 } };
    await expect(viewer.call(previewApi.open, input)).rejects.toMatchObject({ status: 403 });

    const { id, secret } = await deskhand.api.call(tokenApi.create, { body: { name: "previews" } });
    const named = await enter(
      (await createClient({ url: deskhand.url, token: secret }).call(previewApi.open, input)).url,
    );
    expect((await ask(origin, { cookie: named.cookie })).status).toBe(200);
    await deskhand.api.call(tokenApi.revoke, { token: id });
    expect((await ask(origin, { cookie: named.cookie })).status).toBe(401);
  });

  await test.step("signing out ends that session's previews, with their sockets, and no other", async () => {
    const ownLink = async (): Promise<string> => {
      const opened = await home.request.post(deskhand.url + pathOf(previewApi.open, { task: task.id }), {
        data: { port: 3000 },
      });
      return (await opened.json()).url;
    };
    await preview.goto(await ownLink());
    const socket = await preview.evaluateHandle(async () => {
      const socket = new WebSocket(`ws://${location.host}/live`);
      await new Promise((resolve) => socket.addEventListener("message", resolve));
      return socket;
    });
    const unspent = await ownLink();
    await home.goto(`${deskhand.url}/settings`);
    await home.getByRole("button", { name: "Sign out" }).click();
    await expect.poll(() => socket.evaluate(({ readyState }) => readyState)).toBe(3);
    await preview.reload();
    await expect(preview.getByText("not signed in to the preview")).toBeVisible();
    expect([(await ask(origin, { cookie })).status, (await ask(unspent)).status]).toEqual([200, 401]);
  });
  await context.close();
});
