import { rmSync } from "node:fs";
import { join } from "node:path";
import { accessApi, createClient, invitationApi, pathOf, sessionApi, tokenApi, userApi } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { addPerson } from "./testing/people.ts";
import { buildRelease } from "./testing/release.ts";
import { BIN, TestServer } from "./testing/server.ts";
import { cookieOf, newBrowser, openSocket, whoIs } from "./testing/sessions.ts";

/** The cookie that a sign-in link gives, if it works. */
const follow = async (url: string) =>
  (await fetch(url, { redirect: "manual" })).headers.get("set-cookie")?.split(";")[0] ?? "";

const accept = (server: TestServer, url: string) =>
  createClient({ url: server.url }).call(invitationApi.accept, { body: { code: new URL(url).hash.slice(1) } });

test("a person is invited, signs in on two devices, signs out, and is removed @long", async ({
  startServer,
  browser,
  page,
}) => {
  const server = await startServer();
  const [laptop, phone] = [await newBrowser(browser), await newBrowser(browser)];
  async function joinBy(on: typeof page, maker: typeof page): Promise<void> {
    await on.goto(await maker.getByLabel("Link", { exact: true }).inputValue());
    await maker.getByRole("button", { name: "Done" }).click();
    await expect(on.getByRole("heading", { name: "Welcome, Ada" })).toBeVisible();
    await on.getByRole("button", { name: "Sign in" }).click();
    await on.waitForURL(`${server.url}/`);
  }

  await test.step("an administrator invites her", async () => {
    await server.signIn(page);
    await page.goto(`${server.url}/settings/people`);
    await page.getByRole("button", { name: "Invite a person" }).click();
    await page.getByLabel("Name").fill("Ada");
    await page.getByLabel("Email").fill("ada");
    await page.getByRole("button", { name: "Make the invitation" }).click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Give a mail address");
    await page.getByLabel("Email").fill("ada@example.com");
    await page.getByRole("button", { name: "Make the invitation" }).click();
    const tried = await page.context().newPage();
    await tried.goto(await page.getByLabel("Link", { exact: true }).inputValue());
    await expect(tried.getByText("This browser is signed in as Owner")).toBeVisible();
    await expectAccessible(tried);
    await tried.close();
    await joinBy(laptop, page);
    await expect(page.getByRole("listitem").filter({ hasText: "ada@example.com" })).toContainText("Seen");
    await expectAccessible(page);
  });

  await test.step("she signs in on her phone, and both sessions outlast a restart", async () => {
    await laptop.getByRole("button", { name: "Your account" }).click();
    await laptop.getByRole("menuitem", { name: "Account" }).click();
    await laptop.getByRole("button", { name: "Sign in on another device" }).click();
    await laptop.getByRole("button", { name: "Make the link" }).click();
    await joinBy(phone, laptop);
    await expect(laptop.getByRole("list", { name: "Sessions" }).getByRole("listitem")).toHaveCount(2);
    await expectAccessible(laptop);
    await server.stop();
    await server.start();
    expect([await whoIs(server, laptop), await whoIs(server, phone)]).toMatchObject([{ name: "Ada" }, { name: "Ada" }]);
  });

  await test.step("she cannot see or end the owner's session", async () => {
    const [owners] = await server.api.call(sessionApi.list, {});
    const { request } = laptop;
    const answers = [
      await request.get(server.url + pathOf(sessionApi.list, { query: { user: "Owner" } })),
      await request.delete(server.url + pathOf(sessionApi.revokeAll, { query: { user: "Owner" } })),
      await request.delete(server.url + pathOf(sessionApi.revoke, { session: owners?.id })),
    ];
    expect(answers.map((answer) => answer.status())).toEqual([403, 403, 404]);
  });

  await test.step("signing out ends that session and its sockets, and no other", async () => {
    const copy = await cookieOf(phone, server);
    const [own, other] = [await openSocket(server, copy), await openSocket(server, await cookieOf(laptop, server))];
    await phone.getByRole("button", { name: "Your account" }).click();
    await phone.getByRole("menuitem", { name: "Sign out" }).click();
    expect(await own.closed).toBe("You have signed out.");
    await expect(phone.getByText("Ask an administrator for a sign-in link")).toBeVisible();
    await expectAccessible(phone);
    expect([await whoIs(server, copy), other.socket.readyState]).toEqual([null, other.socket.OPEN]);
  });

  await test.step("an administrator revokes her session, and lets her in again", async () => {
    const [{ id }] = await server.json("session", "list", "--user", "ada");
    await server.json("session", "revoke", id);
    await expect(laptop.getByRole("heading", { name: "Sign in to Deskhand" })).toBeVisible();
    await page.getByRole("button", { name: "Actions for Ada" }).click();
    await page.getByRole("menuitem", { name: "New sign-in link" }).click();
    await page.getByRole("button", { name: "Make the link" }).click();
    await joinBy(laptop, page);
  });

  await test.step("her token works from her own machine, until she is removed", async () => {
    const made = await laptop.request.post(server.url + pathOf(tokenApi.create), { data: { name: "laptop" } });
    const env = {
      DESKHAND_HOME: join(server.folder, "none"),
      DESKHAND_URL: server.url,
      DESKHAND_TOKEN: (await made.json()).secret,
    };
    expect((await server.cli(["whoami"], { env })).stdout).toMatch(/^Person +Ada\n/);
    expect((await server.cli(["user", "add", "Friend"], { env })).code).not.toBe(0);

    await page.getByRole("button", { name: "Actions for Ada" }).click();
    await page.getByRole("menuitem", { name: "Remove" }).click();
    await page.getByRole("button", { name: "Remove", exact: true }).click();
    await expect(laptop.getByRole("heading", { name: "Sign in to Deskhand" })).toBeVisible();
    expect((await server.cli(["whoami"], { env })).stderr).toContain("refused the token");
  });
});

test("no link outlives its maker, and the server always lets an administrator in @long", async ({
  startServer,
  page,
}) => {
  const server = await startServer();

  await test.step("of many who race for an invitation, one gets in", async () => {
    const { url } = await server.json("user", "add", "Ivy");
    const tries = await Promise.allSettled([1, 2, 3, 4, 5].map(() => accept(server, url)));
    expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  });

  await test.step("an invitation ends when the one who made it is no longer an administrator", async () => {
    await (await addPerson(server, "Mal", {}, { admin: true })).signIn(page);
    const made = await page.request.post(server.url + pathOf(userApi.add), { data: { name: "Spare", admin: true } });
    await server.json("user", "set", "Mal", "--no-admin");
    await expect(accept(server, (await made.json()).url)).rejects.toMatchObject({ code: "bad_invitation" });
    await server.json("user", "remove", "Spare", "--yes");
  });

  await test.step("the owner's links end with the owner, and the next administrator gets the new ones", async () => {
    expect((await server.cli(["user", "remove", "Owner", "--yes"])).stderr).toContain("the only administrator");
    const { url: owners } = await server.json("login");
    const { id } = await server.json("user", "add", "Ada", "--admin");
    await server.json("user", "remove", "Owner", "--yes");
    expect([await follow(owners), await follow(owners.replace(/owner$/, id))]).toEqual(["", ""]);
    expect(await whoIs(server, await follow((await server.json("login")).url))).toMatchObject({ id, admin: true });
  });

  await test.step("replacing the data folder's token ends every session and invitation", async () => {
    const { url } = await server.json("user", "invite", "Ivy");
    await server.stop();
    rmSync(join(server.home, "token"));
    await server.start();
    expect([await whoIs(server, page), await server.json("session", "list")]).toEqual([null, []]);
    await expect(accept(server, url)).rejects.toMatchObject({ code: "bad_invitation" });
  });
});

test("the cookies and links of 0.1.0 keep working, and can be revoked @long", async () => {
  const server = new TestServer({}, await buildRelease("0.1.0"));
  try {
    const { url } = await (await server.start()).api.call(accessApi.link, {});
    // Cookies that are made within one second are the same.
    const cookies = new Set<string>();
    await expect.poll(async () => cookies.add(await follow(url)).size).toBe(3);
    const [first = "", second = "", unseen = ""] = cookies;
    await server.stop();
    server.bin = BIN;
    await server.start();

    expect(await whoIs(server, first)).toMatchObject({ name: "Owner", admin: true });
    const { closed } = await openSocket(server, first);
    const [session, ...others] = await server.json("session", "list");
    await server.json("session", "revoke", session.id);
    expect([others, await closed]).toEqual([[], "The session was revoked."]);
    await server.stop();
    await server.start();
    expect(await whoIs(server, first)).toBeNull();
    expect([await whoIs(server, second), await whoIs(server, await follow(url))]).toMatchObject([
      { admin: true },
      { admin: true },
    ]);

    await server.json("session", "revoke-all");
    expect([await whoIs(server, second), await whoIs(server, unseen), await follow(url)]).toEqual([null, null, ""]);
    expect(await whoIs(server, await follow((await server.json("login")).url))).toMatchObject({ name: "Owner" });
  } finally {
    await server.dispose();
  }
});
