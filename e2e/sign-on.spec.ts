import { memberApi, pathOf, sessionApi, signOnApi, userApi } from "@deskhand/protocol";
import type { Browser, Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";
import { newBrowser, whoIs } from "./testing/sessions.ts";
import { startSignOn } from "./testing/sign-on.ts";

const verified = (name: string, domain = "example.com") => ({
  name,
  email: `${name.toLowerCase()}@${domain}`,
  email_verified: true,
});

async function withProvider(server: TestServer, browser: Browser, only?: Parameters<typeof startSignOn>[1]) {
  const provider = await startSignOn((await server.api.call(signOnApi.show, {})).redirectUri, only);
  const page = await newBrowser(browser);
  async function answerAs(account: string, on = page): Promise<void> {
    await on.getByLabel("Account").fill(account);
    await on.getByRole("button", { name: "Continue" }).click();
    await on.waitForURL(`${server.url}/**`);
  }
  /** As far as the provider's page, in a browser that neither side knows. */
  async function begin(path = "/"): Promise<void> {
    await page.goto("about:blank");
    await page.context().clearCookies();
    await page.goto(server.url + path);
    await page.getByRole("link", { name: "Continue with Acme ID" }).click();
  }
  return {
    ...{ provider, page, begin, answerAs },
    settings: {
      name: "Acme ID",
      issuer: provider.issuer,
      clientId: provider.client.id,
      clientSecret: provider.client.secret,
    },
    async signIn(account: string) {
      await begin();
      await answerAs(account);
      return whoIs(server, page);
    },
    async expectRefusal(words: string): Promise<void> {
      await expect(page.getByRole("heading", { name: "You could not be signed in" })).toBeVisible();
      await expect(page.getByRole("main")).toContainText(words);
      expect(await whoIs(server, page)).toBeNull();
    },
  };
}

/** Has the browser come back from the provider with one part of the answer replaced. */
async function answerWith(page: Page, account: string, change: Record<string, string>): Promise<void> {
  await page.getByLabel("Account").waitFor();
  const step = async (response: Promise<{ headers(): Record<string, string> }>) =>
    (await response).headers().location ?? "";
  const resume = await step(page.request.post(page.url(), { form: { account }, maxRedirects: 0 }));
  const back = new URL(await step(page.request.get(resume, { maxRedirects: 0 })));
  for (const [name, value] of Object.entries(change)) back.searchParams.set(name, value);
  await page.goto(back.href);
}

test("people sign in by invitation or at a real provider, and each failure says why", async ({
  startServer,
  browser,
}) => {
  const server = await startServer();
  const { provider, page, settings, begin, answerAs, signIn, expectRefusal } = await withProvider(server, browser);
  Object.assign(provider.accounts, {
    ada: verified("Ada"),
    eve: { ...verified("Eve"), email_verified: false },
    mal: verified("Mal", "example.com.evil.test"),
  });

  await test.step("an invitation outlasts a preview, works once, and expires", async () => {
    const { url } = await server.json("user", "add", "Ivy", "--email", "ivy@example.org");
    const late = await server.api.call(userApi.add, { body: { name: "Lee", seconds: 1 } });
    await page.goto(url);
    await expect(page.getByRole("heading", { name: "Welcome, Ivy" })).toBeVisible();
    expect(await whoIs(server, page)).toBeNull();
    await page.reload();
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.waitForURL(`${server.url}/`);
    expect(await whoIs(server, page)).toMatchObject({ name: "Ivy", admin: false });

    await page.context().clearCookies();
    await page.goto(url);
    await expect(page.getByRole("main")).toContainText("has been used or withdrawn");
    await expect.poll(Date.now).toBeGreaterThan(Date.parse(late.expiresAt));
    await page.goto(late.url);
    await expect(page.getByRole("main")).toContainText("This invitation has expired");
  });

  await server.api.call(signOnApi.set, { body: { ...settings, domains: ["example.com"] } });
  let used = "";
  await test.step("a good sign-in returns to the page that was asked for", async () => {
    await begin("/library");
    const returned = page.waitForRequest(/callback/);
    await answerAs("ada");
    used = (await returned).url();
    await expect(page.getByRole("heading", { level: 1, name: "Library" })).toBeVisible();
    expect(await whoIs(server, page)).toMatchObject({ name: "Ada", admin: false, roles: {} });
  });

  await test.step("a wrong state", async () => {
    await begin();
    await answerWith(page, "ada", { state: "another" });
    await expectRefusal("is not for the sign-in that this browser began");
  });

  await test.step("a reused code, in its old address and in a new sign-in", async () => {
    await page.context().clearCookies();
    await page.goto(used);
    await expectRefusal("This sign-in was already used");
    await begin();
    await answerWith(page, "ada", { code: new URL(used).searchParams.get("code") ?? "" });
    await expectRefusal("code was already used");
  });

  await test.step("an unverified address, and another domain", async () => {
    await signIn("eve");
    await expectRefusal("Acme ID has not verified your address, eve@example.com");
    await signIn("mal");
    await expectRefusal("is not in a domain that may use this Deskhand");
  });

  await test.step("a rotated key works as soon as it is published", async () => {
    await provider.rotateKey({ published: false });
    await signIn("ada");
    await expectRefusal("is not signed with any key that it publishes");
    await provider.rotateKey();
    expect(await signIn("ada")).toMatchObject({ name: "Ada" });
  });

  await test.step("with the provider down, the server's own link still works", async () => {
    await provider.stop();
    await begin();
    await expectRefusal("Acme ID is not answering");
    await page.goto((await server.json("login")).url);
    expect(await whoIs(server, page)).toMatchObject({ name: "Owner", admin: true });
    const names = (await server.api.call(userApi.list, {})).map(({ name }) => name);
    expect(names).toEqual(["Ada", "Ivy", "Lee", "Owner"]);
  });
});

test("groups give and take roles, and a person is their subject @long", async ({
  startServer,
  browser,
  page: admin,
}) => {
  const server = await startServer();
  const [shop, site] = [await server.addProject(), await server.addProject()];
  const { provider, page, settings, begin, answerAs, signIn, expectRefusal } = await withProvider(server, browser);
  const { accounts } = provider;

  await test.step("an administrator connects the provider, and is told of a wrong address", async () => {
    await server.signIn(admin);
    await admin.goto(`${server.url}/settings`);
    await admin.getByRole("link", { name: "Manage people" }).click();
    await admin.getByRole("button", { name: "Connect a provider" }).click();
    await admin.getByLabel("Issuer").fill(`${settings.issuer}/realms/none`);
    await admin.getByLabel("Name on the sign-in page").fill(settings.name);
    await admin.getByLabel("Client ID").fill(settings.clientId);
    await admin.getByLabel("Client secret").fill("wrong");
    await admin.getByLabel("Allowed domains").fill(" @Example.com, ");
    await admin.getByRole("button", { name: "Add a group" }).click();
    await admin.getByLabel("Group 1").fill("devs");
    await admin.getByLabel("Project 1").selectOption(shop.name);
    await admin.getByRole("button", { name: "Connect", exact: true }).click();
    await expect(admin.getByRole("dialog").getByRole("alert")).toContainText("There is no OpenID Connect provider at");
    await expectAccessible(admin);
    await admin.getByLabel("Issuer").fill(`${settings.issuer}/.well-known/openid-configuration`);
    await admin.getByRole("button", { name: "Connect", exact: true }).click();
    await expect(admin.getByText(`devs: member of ${shop.name}`)).toBeVisible();
  });

  await test.step("a wrong secret, and a person who declines", async () => {
    accounts.ada = { ...verified("Ada"), groups: ["devs", "leads", "ops"] };
    await signIn("ada");
    await expectRefusal("does not accept Deskhand's client ID and secret");
    const saved = await server.cli(["sign-on", "set", "--secret-file", "-", "--json"], {
      input: `\uFEFF${settings.clientSecret}\r\n`,
    });
    expect([saved.code, saved.stdout.includes(settings.clientSecret)]).toEqual([0, false]);
    await begin();
    await page.getByRole("button", { name: "Deny" }).click();
    await expectRefusal("Acme ID did not sign you in. It said: The user declined.");
  });

  await test.step("groups are applied at each sign-in, and what was given by hand stays", async () => {
    await server.json("sign-on", "map", "leads", "maintainer", shop.id);
    await server.json("sign-on", "map", "devs", "member", site.name);
    await server.json("sign-on", "map", "ops", "admin");
    expect(await signIn("ada")).toMatchObject({ admin: true, roles: { [shop.id]: "maintainer", [site.id]: "member" } });
    await server.api.call(memberApi.set, { project: site.id, person: "Ada", body: { role: "viewer" } });
    accounts.ada = { ...verified("Ada"), groups: ["devs"] };
    expect(await signIn("ada")).toMatchObject({ admin: false, roles: { [shop.id]: "member", [site.id]: "viewer" } });
    await server.json("user", "set", "Ada", "--admin");
    await server.json("sign-on", "unmap", "devs", shop.name);
    const ada = await signIn("ada");
    expect([ada?.admin, ada?.roles]).toEqual([true, { [site.id]: "viewer" }]);
  });

  await test.step("another subject with her address is someone else, and she is herself with a new one", async () => {
    accounts.twin = verified("Ada");
    expect(await signIn("twin")).toMatchObject({ name: "Ada 2", admin: false, roles: {} });
    accounts.ada = verified("Countess");
    expect(await signIn("ada")).toMatchObject({ name: "Ada", admin: true });
  });

  await test.step("linking again is no way round the domains", async () => {
    accounts.ada = verified("Ada", "elsewhere.test");
    const begun = await page.request.post(server.url + pathOf(signOnApi.link), { data: {} });
    await page.goto((await begun.json()).url);
    await expect(page.getByRole("main")).toContainText("is not in a domain");
    accounts.ada = verified("Ada");
  });

  await test.step("a removed person stays out until they are invited", async () => {
    await server.json("user", "remove", "Ada", "--yes");
    expect(await whoIs(server, page)).toBeNull();
    await signIn("ada");
    await expectRefusal("You were removed from this Deskhand");
    await server.json("user", "add", "Bob", "--email", "Bob@example.com");
    await server.json("user", "remove", "Bob", "--yes");
    accounts.bob = verified("Bob");
    await signIn("bob");
    await expectRefusal("You were removed from this Deskhand");

    const { id, url } = await server.json("user", "add", "Ada");
    await page.context().clearCookies();
    await page.goto(url);
    await page.getByRole("button", { name: "Continue with Acme ID" }).click();
    await answerAs("ada");
    expect(await signIn("ada")).toMatchObject({ id, admin: false });
  });

  await test.step("the owner links an identity outside the domains, but not someone else's", async () => {
    accounts.boss = verified("Boss", "elsewhere.test");
    async function linkAs(account: string): Promise<void> {
      await admin.context().clearCookies({ domain: "localhost" });
      await admin.goto(`${server.url}/account`);
      await admin.getByRole("button", { name: "Link your account" }).click();
      await admin.waitForURL(`${provider.issuer}/**`);
      await answerAs(account, admin);
    }
    await linkAs("twin");
    await expect(admin.getByRole("main")).toContainText("belongs to Ada 2 here");
    await linkAs("boss");
    await expect(admin.getByText("Linked", { exact: true })).toBeVisible();
    expect(await signIn("boss")).toMatchObject({ name: "Owner", admin: true });
    expect(await server.api.call(sessionApi.list, {})).toMatchObject([{ method: "sign_on" }, { method: "sign_on" }]);
    await server.json("user", "unlink", "Owner");
    expect(await whoIs(server, page)).toBeNull();
    await signIn("boss");
    await expectRefusal("is not in a domain");
  });

  await server.json("sign-on", "remove", "--yes");
  await page.goto(server.url);
  await expect(page.getByText("Ask an administrator for a sign-in link")).toBeVisible();
  await provider.stop();
});

test("a rule's end takes its roles at once, and a new issuer is no way round the domains @long", async ({
  startServer,
  browser,
}) => {
  const server = await startServer();
  const [shop, site] = [await server.addProject(), await server.addProject()];
  const { provider, page, settings, signIn, answerAs } = await withProvider(server, browser, "client_secret_basic");
  const groups = [
    { group: "devs", role: "member", project: shop.id },
    { group: "leads", role: "maintainer", project: shop.id },
    { group: "leads", role: "admin" },
  ] as const;
  await server.api.call(signOnApi.set, { body: { ...settings, domains: ["example.com"], groups: [...groups] } });
  provider.accounts.ada = { ...verified("Ada"), groups: ["devs", "leads"] };
  expect(await signIn("ada")).toMatchObject({ admin: true, roles: { [shop.id]: "maintainer" } });

  await test.step("a change of the rules takes at once, and gives only at a sign-in", async () => {
    await server.json("sign-on", "map", "devs", "member", site.id);
    await server.json("sign-on", "unmap", "leads");
    await server.json("sign-on", "unmap", "leads", shop.id);
    await server.json("sign-on", "map", "devs", "maintainer", shop.id);
    const ada = await whoIs(server, page);
    expect([ada?.admin, ada?.roles]).toEqual([false, { [shop.id]: "member" }]);
    await server.json("sign-on", "unmap", "devs", shop.id);
    expect((await whoIs(server, page))?.roles).toEqual({});
  });

  const next = await withProvider(server, browser, "none");
  Object.assign(next.provider.accounts, { home: verified("Ada", "elsewhere.test"), work: verified("Ada") });
  await server.json("sign-on", "set", "--issuer", next.provider.issuer, "--no-secret");
  async function linkAs(account: string): Promise<void> {
    await page.context().clearCookies({ domain: "localhost" });
    const begun = await page.request.post(server.url + pathOf(signOnApi.link), { data: {} });
    await page.goto((await begun.json()).url);
    await answerAs(account);
  }

  await test.step("she came in by her domain, so the rule holds for the account that she links", async () => {
    await linkAs("home");
    await expect(page.getByRole("main")).toContainText("is not in a domain");
    await linkAs("work");
    expect(await next.signIn("work")).toMatchObject({ name: "Ada" });
    next.provider.accounts.work = verified("Ada", "elsewhere.test");
    await next.signIn("work");
    await next.expectRefusal("is not in a domain");
  });
  await Promise.all([provider.stop(), next.provider.stop()]);
});
